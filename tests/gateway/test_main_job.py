import json

import pytest

from tests.memory.support import checkpoint
from tests.support import documents
from tests.support.hub import fresh


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_saves_recalls_searches_and_reads(hub, mode):
    topic, company = fresh(), fresh("c")
    quotation = hub.new_folder() / "견적서.docx"
    quotation.write_bytes(documents.docx(f"{company} 견적서\n합계 2,200,000원 (VAT 포함)"))
    hub.finish("index")

    async with hub.agent("codex").mcp(mode) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert json.loads(result.content[0].text) == result.structured_content
            assert result.is_error is not result.structured_content["ok"]
            return result.structured_content

        assert "workspace_recall" in client.instructions[:512]
        saved = checkpoint(topic, decisions=["Fixed price."], envelope={"next_context": "Check the amount."})
        assert [(await call("workspace_checkpoint", checkpoint=saved))["changed"] for _ in range(2)] == [True, False]
        [briefing] = (await call("workspace_recall", query=f"where did we leave off on {topic}?"))["results"]
        assert (briefing["next"], briefing["decisions"][0]["by"]) == ("Check the amount.", "codex")
        hit = (await call("search_local", query=f"{company} 견적서 금액"))["results"][0]
        assert "2,200,000원" in (await call("read_local_artifact", artifact_id=hit["id"]))["text"]
        quotation.unlink()
        assert (await call("read_local_artifact", artifact_id=hit["id"]))["status"] == "source_unavailable"
