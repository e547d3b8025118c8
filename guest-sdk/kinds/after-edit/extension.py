from hookwell import Moment, context, exec


@context
def lint(moment: Moment) -> list[str]:
    files = moment.call.files if moment.call else []
    results = [exec.run("lint", {"file": file.path}) for file in files if file.access == "write"]
    return [f"The linter says:\n{it.text}{it.error_text}" for it in results if not it.success]
