"""One real agent works, the other reviews, and blocking findings start one more turn."""

import html

import pytest

from rig import AGENTS, Fail, Reviewer, Say, Shell, Write, structured

OTHER = {"claude": "codex", "codex": "claude"}
CODEX = 'runners.codex-cli.model = "gpt-6.1-sol"'
FINDING = {"severity": "P1", "title": "The sum is off by one", "file": "sum.py", "line": 1, "detail": "Drop the 1."}


def only_claude(test):
    return pytest.mark.parametrize("agent", ["claude"])(test)


@pytest.fixture(params=OTHER)
def agent(request):
    return request.param


@pytest.fixture(autouse=True)
def second_opinion(machine, hookwell, agent, draft):
    """Both agents have Hookwell's hooks, and both are runners, so the family decides."""
    machine.install(AGENTS[OTHER[agent]])
    hookwell("setup", OTHER[agent])
    hookwell.add("second-opinion")
    hookwell.configure_review(f"runners.claude-cli = {{}}\n{CODEX}")


@pytest.fixture
def finds(machine, agent):
    """A reviewer that reports each of these lists in turn."""

    def reviewer(*reviews):
        answers = ({"outcome": "reviewed", "summary": "Read it.", "findings": findings} for findings in reviews)
        return Reviewer(OTHER[agent], machine.work, *(structured(OTHER[agent], answer) for answer in answers))

    return reviewer


def test_a_blocking_finding_from_the_other_family_starts_one_more_turn(machine, finds):
    reviewer, done = finds([FINDING], [FINDING]), Say("It is written.")
    run = machine.run(Write("sum.py", "a + b + 1\n"), done, Shell("echo 'a + b' > sum.py"), reviewer=reviewer)
    assert run.finished
    # Codex puts a hook's prompt into XML.
    told = html.unescape(run.result(done))
    assert "> [P1] sum.py:1: The sum is off by one" in told
    assert '<extension name="second-opinion">' in told
    assert (machine.work / "sum.py").read_text() == "a + b\n"
    [request] = reviewer.model.requests
    assert "+a + b + 1" in str(request)


@only_claude
def test_with_two_rounds_the_fix_is_reviewed_and_a_minor_finding_starts_no_turn(machine, hookwell, finds):
    hookwell.configure("second-opinion", {"rounds": 2})
    reviewer = finds([FINDING], [FINDING | {"severity": "P3", "title": "A dull name"}])
    run = machine.run(Shell("echo 1 > sum.py"), Say("Written."), Shell("echo 2 > sum.py"), reviewer=reviewer)
    assert run.finished
    assert len(reviewer.model.requests) == 2
    assert "gpt-6.1-sol reviewed the changes: no blocking findings." in run.output
    assert not run.sent("A dull name")


@only_claude
def test_only_a_turn_that_changes_a_file_is_reviewed_and_counts_towards_the_cap(machine, hookwell, finds):
    hookwell.configure("second-opinion", limits={"runner-calls": 1})
    reviewer = finds([], [])
    assert machine.run(Shell("cat draft.txt"), reviewer=reviewer).finished
    assert not reviewer.model.requests
    assert machine.run(Shell("rm draft.txt"), resume=True, reviewer=reviewer).finished
    assert len(reviewer.model.requests) == 1
    capped = machine.run(Write("sum.py", "1\n"), resume=True, reviewer=reviewer)
    assert capped.finished
    assert len(reviewer.model.requests) == 1
    assert "The changes were not reviewed" in capped.output


@only_claude
@pytest.mark.parametrize(
    ("config", "cause", "requests"),
    [
        ("", "no runner of these is configured", 0),
        ("runners.claude-cli = {}", "is of the family anthropic", 0),
        ("runners.codex-cli = {}", "does not report its model", 0),
        (CODEX, "401 Unauthorized", 1),
    ],
)
def test_a_review_that_cannot_be_had_is_told_and_holds_nothing_up(machine, hookwell, config, cause, requests):
    hookwell.configure_review(config)
    reviewer = Reviewer("codex", machine.work, Fail(401))
    run = machine.run(Write("sum.py", "1\n"), reviewer=reviewer)
    assert run.finished
    assert "The changes were not reviewed" in run.output
    assert cause in run.output
    assert len(reviewer.model.requests) == requests
