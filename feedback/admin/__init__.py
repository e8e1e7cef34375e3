from feedback.admin import calibrations, corrections, learning_records, proposals, rules

__all__ = ["calibrations", "corrections", "learning_records", "proposals", "rules"]
