from feedback.admin import calibrations, corrections, escapes, learning_records, proposals, rules

__all__ = ["calibrations", "corrections", "escapes", "learning_records", "proposals", "rules"]
