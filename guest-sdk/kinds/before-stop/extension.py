from hookwell import Stop, exec, stop_check


@stop_check
def tests_pass(stop: Stop) -> str | None:
    if stop.files and not (result := exec.run("test")).success:
        return f"The tests fail:\n{result.text}{result.error_text}"
    return None
