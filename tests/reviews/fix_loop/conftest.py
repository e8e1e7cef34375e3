from tests.support.reviewer import reviewer

__all__ = ["reviewer"]
