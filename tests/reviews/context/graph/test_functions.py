import pytest

from reviews.context.graph.functions import functions_in
from rules.patterns.languages import grammar_of
from rules.patterns.queries import parse, query_for

# Each function is on lines 2 to 4, with no indentation to tell it by. Then a pattern for line 3.
SAMPLES = {
    "a.rs": ("// c\nfn pay(a: u8) {\nsend(a);\n}\n", "send($A)"),
    "a.cs": ("class A {\nvoid Pay(int a) {\nSend(a);\n}\n}\n", "Send($A)"),
    "a.c": ("// c\nvoid pay(int a) {\nsend(a);\n}\n", "send($A)"),
    "a.cpp": ("namespace n {\nvoid A::pay(int a) {\nsend(a);\n}\n}\n", "send($A)"),
    "a.kt": ("class A {\nfun pay(a: Int) {\nsend(a)\n}\n}\n", "send($A)"),
    "a.rb": ("class A\ndef pay(a)\ndeliver(a)\nend\nend\n", "deliver($A)"),
    "a.php": ("<?php\nfunction pay($a) {\nsend($a);\n}\n", "send($A)"),
    "a.swift": ("class A {\nfunc pay(a: Int) {\nsend(a)\n}\n}\n", "send($A)"),
    "a.tf": ('# c\nresource "bucket" "b" {\nacl = "public-read"\n}\n', 'acl = "public-read"'),
    "a.sh": ("# c\npay() {\nsend now\n}\n", "send $A"),
    "a.yml": ("steps:\n- name: a\n  uses: old\n  id: b\n", "uses: $A"),
    "a.scala": ("object A {\ndef pay(a: Int) = {\nsend(a)\n}\n}\n", "send($A)"),
    "a.lua": ("-- c\nfunction pay(a)\nsend(a)\nend\n", "send($A)"),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_the_function_is_found_and_a_pattern_matches_in_it(path):
    (source, pattern), grammar = SAMPLES[path], grammar_of(path)
    assert functions_in(path, lambda _: source) == [range(2, 5)]
    found = query_for(pattern, grammar).run(parse(source, grammar))
    assert [each.range().start.line + 1 for each in found] == [3]


@pytest.mark.parametrize("source", [None, "fn a() {" + "(\n" * 50_000], ids=["absent", "deep"])
def test_a_file_that_cannot_be_read_has_none(source):
    assert functions_in("a.rs", lambda _: source) == []
