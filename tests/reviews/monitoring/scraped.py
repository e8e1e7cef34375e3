from prometheus_client.parser import text_string_to_metric_families


class Scraped:
    """One answer of `/metrics`. Call it with a name and labels, for that sample's value."""

    def __init__(self, client):
        answer = client.get("/metrics")
        assert answer.status_code == 200, answer.content
        self.text = answer.text
        families = text_string_to_metric_families(self.text)
        self.samples = [sample for family in families for sample in family.samples]

    def __call__(self, name, **labels):
        [value] = [s.value for s in self.samples if (s.name, s.labels) == (name, labels)]
        return value

    @property
    def counters(self):
        return [s for s in self.samples if s.name.endswith(("_total", "_bucket", "_sum", "_count"))]
