from tests.memory.support import briefing, remember, save, texts
from tests.support.hub import fresh


def parallel(shown):
    return [(each.get("branch"), each.get("status"), each.get("next")) for each in shown.get("parallel", ())]


def test_a_status_written_over_unseen_stays_until_someone_who_saw_it_writes(hub):
    topic, one, other = fresh(), hub.agent(), hub.agent()
    remember(one, topic, status=["Migration half applied: do not deploy"], next="Finish it")
    hidden = [(None, ["Migration half applied: do not deploy"], "Finish it")]
    for status in ("Header finished", "Footer finished"):
        receipt = remember(other, topic, status=[status])
        assert parallel(receipt) == hidden and receipt["parallel"][0]["by"] == one.name and receipt["warnings"]
    assert parallel(briefing(other, topic)) == hidden
    assert not parallel(remember(other, topic, status=["All finished"]))
    assert not parallel(briefing(hub, topic))


def test_ones_own_a_recalled_or_an_old_status_is_simply_replaced(hub):
    topic, one, other = fresh(), hub.agent(), hub.agent()
    save(other, topic, days_ago=2, status=["Long ago"])
    receipts = [remember(one, topic, status=["First"]), remember(one, topic, status=["Second"])]
    briefing(other, topic)
    receipts.append(remember(other, topic, status=["Third"]))
    assert not any(map(parallel, [*receipts, briefing(hub, topic)]))


def test_each_branch_has_its_own_status_and_next_step(hub):
    topic = fresh()
    remember(hub, topic, status=["Released 1.0"], next="Plan 1.1", branch="master")
    remember(hub, topic, status=["Three tests fail"], next="Fix them", branch="returns", decisions=["Refund in full"])
    remember(hub, topic, status=["Deployed"], next="Watch it", branch="hotfix")
    returns = briefing(hub, topic, branch="returns")
    assert (returns["branch"], texts(returns, "status"), returns["next"]) == (
        "returns",
        ["Three tests fail"],
        "Fix them",
    )
    assert parallel(returns) == [("hotfix", ["Deployed"], "Watch it"), (None, ["Released 1.0"], "Plan 1.1")]
    assert briefing(hub, topic)["next"] == "Watch it"
    for branch in ("main", "brand-new"):
        shown = briefing(hub, topic, branch=branch)
        assert (shown["next"], texts(shown, "decisions")) == ("Plan 1.1", ["Refund in full"])


def test_finished_and_long_idle_branches_drop_out(hub):
    topic = fresh()
    remember(hub, topic, status=["Forgotten"], branch="idle", written_at="2026-01-05T10:00:00+09:00")
    for branch, status in (("closed", "Nearly"), ("merged", "Merged into main"), ("open", "Not merged into main yet")):
        remember(hub, topic, status=[status], branch=branch)
    assert not remember(hub, topic, status=["Calm"], done=["closed"])["unmatched"]
    assert [branch for branch, _, _ in parallel(briefing(hub, topic))] == ["open"]
    assert texts(briefing(hub, topic, branch="idle"), "status") == ["Forgotten"]
