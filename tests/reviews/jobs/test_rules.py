from rules.models import Rule

RULE = "---\nstatement: Log instead.\nlanguage: python\npattern: print($$$A)\n---\n"


def test_rules_come_from_the_base_branch_and_a_broken_file_is_reported(service):
    main = service.repository.clone(service.github.maintainer)
    main.commit({".agnus/rules/log.md": RULE, ".agnus/rules/bad.md": "---\nseverity: dire\n---\n"})
    main.push()
    own = {".agnus/rules/log.md": RULE.replace("print", "len"), "a.py": "len([])\nprint(1)\n"}
    pull = service.reviewed_pull(own)
    assert pull.places == [("a.py", 2)]
    assert Rule.objects.get().pattern == "print($$$A)"
    receipt = service.reviews[0].result.receipt
    assert ("log", "1") in [(use.id, use.version) for use in receipt.rules]
    assert receipt.rule_problems[0].startswith(".agnus/rules/bad.md, line 2")
    assert "bad.md" in pull.summary
