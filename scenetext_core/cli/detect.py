def detect() -> None:
    raise NotImplementedError
