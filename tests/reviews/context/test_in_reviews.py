from reviews.models import Review
from tests.support.pull import Pull, finding

PROJECT = {
    "shop/cart.py": "def total(prices):\n    return sum(prices)\n",
    "shop/checkout.py": "from shop.cart import total\n\n\n"
    "def pay(order):\n    return total(order.prices)\n",
    "docs/design.md": "# Money\n\nshop/cart.py counts in cents.\n",
}
CHANGED = {"shop/cart.py": "def total(prices, tax):\n    return sum(prices) * tax\n"}


def test_a_changed_signature_brings_its_callers_into_the_prompt(service, model):
    repository = service.connect(service.github.create_repository(PROJECT))
    Pull(repository, {"shop/other.py": "x = 1\n"})
    service.work()  # which builds the index
    model.reply([finding(file="shop/cart.py", line=1, description="`pay` passes no tax.")])
    Pull(repository, CHANGED)
    service.work()
    assert "total(order.prices)" in model.prompts[-1]
    assert "counts in cents" in model.prompts[-1]
    receipt = Review.objects.first().result.receipt
    assert {"caller", "design_doc"} <= {note.kind for note in receipt.context}
    assert receipt.classification.blast_radius == 1
