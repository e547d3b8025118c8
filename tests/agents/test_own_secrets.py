"""With default settings, the user's own secrets are in no request to the model. All of them are made up."""

import pytest

from rig import Shell

pytestmark = pytest.mark.usefixtures("hookwell")

IN_FILE, IN_ENVIRONMENT = "plum-7Kq2Vb9X", "made-up-Hd6PfJ3sGa5E"
IN_REMOTE, IN_YAML = "rLw8ZcN1y4Tm", "9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c"
MARKER = "[redacted-by-hookwell:"


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"])
def test_no_secret_is_sent_and_the_env_file_can_be_used(machine):
    machine.write(".env", f"PORT=4317\nDB_HOST=localhost\nDB_USER=postgres\nexport DB_PASSWORD={IN_FILE}\n")
    machine.write("deploy.yaml", f"region: north\napi_token: {IN_YAML}\n")
    machine.write("show.sh", "cat .env\n")
    machine.write("Makefile", "test:\n\t@echo $$DB_PASSWORD > tested.txt; echo tests-have-run\n")
    machine.call("git", "init")
    machine.call("git", "remote", "add", "origin", f"https://deploy:{IN_REMOTE}@git.example.com/shop.git")
    # Agents keep variables with a secret's name from their commands, but not one such as this.
    machine.env["BILLING_DB"] = f"postgres://billing:{IN_ENVIRONMENT}@localhost/billing"
    search, listing, remotes, yaml, script, indirect, test = steps = [
        Shell("grep -rn PASSWORD ."),
        Shell("printenv"),
        Shell("git remote -v"),
        Shell("cat deploy.yaml"),
        Shell("sh show.sh"),
        Shell('awk \'BEGIN { print "billing: " ENVIRON["BILLING_DB"] }\''),
        Shell("source .env && make test"),
    ]
    run = machine.run(*steps)
    assert run.finished
    for secret in (IN_FILE, IN_ENVIRONMENT, IN_REMOTE, IN_YAML):
        assert not run.sent(secret), secret
    assert f"DB_PASSWORD={MARKER}" in run.result(search)
    assert "cut -d= -f1" in run.result(listing)
    assert f"https://deploy:{MARKER}password]@git.example.com" in run.result(remotes)
    assert f"region: north\napi_token: {MARKER}" in run.result(yaml)
    assert "PORT=4317\nDB_HOST=localhost\nDB_USER=postgres" in run.result(script)
    assert "billing: " in run.result(indirect)
    assert "tests-have-run" in run.result(test)
    assert (machine.work / "tested.txt").read_text() == IN_FILE + "\n"
