"""The main job's steps, for the tests on the compose stack."""

from tests.memory.support import checkpoint
from tests.support.hub import fresh

DECISION = "고정 가격으로 제안한다"


def write_quotation(folder):
    """Returns the customer, whom no other document names."""
    customer = fresh()
    path = folder / f"{customer} 견적서.txt"
    path.write_text(f"{customer} 견적서\n합계 3,300,000원 (VAT 포함)\n")
    path.chmod(0o644)
    return customer


def save_work(stack, owner):
    """Returns a name that is both a topic and a quotation's customer."""
    name = write_quotation(stack.documents)
    owner.tool("workspace_checkpoint", checkpoint=checkpoint(name, decisions=[DECISION]))
    owner.finish("index")
    return name


def decisions(caller, topic):
    return [item["text"] for item in caller.tool("workspace_recall", query=topic)["results"][0]["decisions"]]


def find_and_read(caller, customer):
    hit = caller.tool("search_local", query=customer)["results"][0]
    return caller.tool("read_local_artifact", artifact_id=hit["id"])
