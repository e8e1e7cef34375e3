"""The figures of docs/change/figures.md, from the recorded grades: `python -m tests.bench.quality`.

`known.jsonl` grades each known comment by harm. `reviews.jsonl` has what each reviewer posted,
with the judge's ruling. All grades are model-labelled.
"""

import json
from pathlib import Path
from statistics import median

SERIOUS = ("critical", "error")
HARMS = (*SERIOUS, "warning", "info", "wrong")


def rows(name):
    return list(map(json.loads, Path(__file__).with_name(name).read_text().splitlines()))


def share(part, whole):
    return f"{part} of {whole}"


class Scores:
    def __init__(self, cases, reviews):
        self.reviews = [each for each in reviews if each["case"] in {c["case"] for c in cases}]
        self.known = {(c["case"], k["id"]): k for c in cases for k in c["known"]}
        self.serious = {
            self.first_of(*key) for key, known in self.known.items() if known["harm"] in SERIOUS
        }
        self.pooled = self.serious | {
            fault
            for review in self.reviews
            for finding in review["findings"]
            if not finding["known"] and finding["judged"] in SERIOUS
            for fault in self.faults(review["case"], finding)
        }

    def first_of(self, case, label):
        return case, self.known[case, label].get("same_as", label)

    def faults(self, case, finding):
        listed = {self.first_of(case, label) for label in finding["known"]}
        return listed or {(case, finding["fault"])}

    def harm(self, case, finding):
        """A listed fault keeps the grade that it got before any run."""
        listed = [self.known[case, label]["harm"] for label in finding["known"]]
        return min(listed or [finding["judged"]], key=HARMS.index)

    def of(self, reviewer):
        reviews = [each for each in self.reviews if each["reviewer"] == reviewer]
        posted = [(r["case"], finding) for r in reviews for finding in r["findings"]]
        blockers = [(case, each) for case, each in posted if each["severity"] in SERIOUS]
        found, blocked = (
            {fault for pair in pairs for fault in self.faults(*pair)}
            for pairs in (posted, blockers)
        )
        harmless = {r["case"] for r in reviews} - {case for case, _ in self.pooled}
        return {
            "known serious bugs found": share(len(found & self.serious), len(self.serious)),
            "  and blocked": share(len(blocked & self.serious), len(self.serious)),
            "with those that either found": share(len(found & self.pooled), len(self.pooled)),
            "  and blocked, of those": share(len(blocked & self.pooled), len(self.pooled)),
            "blockers that were serious": share(
                sum(self.harm(*pair) in SERIOUS for pair in blockers), len(blockers)
            ),
            "  by the judge alone": share(
                sum(each["judged"] in SERIOUS for _, each in blockers), len(blockers)
            ),
            "harmless changes blocked": share(
                len(harmless & {case for case, _ in blockers}), len(harmless)
            ),
            "findings that were real": share(
                sum(self.harm(*pair) != "wrong" for pair in posted), len(posted)
            ),
            "median calls": median(each["calls"] for each in reviews),
            "input tokens, less repeats": sum(each["new_input_tokens"] for each in reviews),
            "input tokens": sum(each["input_tokens"] for each in reviews),
        }


def main():
    cases, reviews = rows("known.jsonl"), rows("reviews.jsonl")
    reviewers = list(dict.fromkeys(each["reviewer"] for each in reviews))
    for title, chosen in {"all": cases, "unseen": [c for c in cases if c["unseen"]]}.items():
        columns = [Scores(chosen, reviews).of(reviewer) for reviewer in reviewers]
        print(f"\n{f'{len(chosen)} cases, {title}':32}", *(f"{each:>14}" for each in reviewers))
        for measure in columns[0]:
            print(f"{measure:32}", *(f"{column[measure]:>14}" for column in columns))


if __name__ == "__main__":
    main()
