"""In each project `before` is replaced by `after`; the lines that say HIT are the callers."""

import pytest

from reviews.context.graph.graph import local_graph
from reviews.core.request import SnippetKind
from tests.support.repository import change_between

PROJECTS = {
    "python function": (
        "price(a)",
        "price(a, b)",
        {
            "src/shop/__init__.py": "from .money import price\n",
            "src/shop/money.py": "def price(a):\n    return a\n",
            "src/shop/cart.py": "from . import money\ndef f():\n    money.price(1)  # HIT\n",
            "tests/one.py": "from shop import price as p\np(1)  # HIT\n",
            "two.py": "import shop.money\ndef f():\n    shop.money.price(1)  # HIT\n",
            "star.py": "from shop.money import *\nprice(1)  # HIT\n",
            "library.py": "from stripe import price\nprice(1)\n",
            "own.py": "def price(x): pass\nprice(1)\n",
            "shadow.py": "from shop import price\ndef f(price):\n    price(1)\n",
        },
    ),
    "python method": (
        "get(self)",
        "get(self, key)",
        {
            "cart.py": "class Cart:\n  def get(self): pass\n  def f(self):\n    self.get() # HIT\n",
            "use.py": """from cart import Cart
class Big(Cart):
    def f(self): self.get()  # HIT
class Own(Cart):
    def get(this): super().get()  # HIT
    def f(self): self.get()
    def g(self): super(Cart, self).get()
class Shop:
    def __init__(self): self.cart = Cart()
    def f(self): self.cart.get()  # HIT
def typed(cart: Cart | None): cart.get()  # HIT
def made():
    cart = Cart()
    cart.get()  # HIT
def unknown(cart): cart.get()
""",
        },
    ),
    "python constructor": (
        "(self)",
        "(self, owner)",
        {
            "cart.py": "class Cart:\n    def __init__(self): pass\n",
            "use.py": "from cart import Cart\nCart()  # HIT\n",
        },
    ),
    "rare method": (
        "(self)",
        "(self, rate)",
        {
            "cart.py": "class Cart:\n    def apply_discount(self): pass\n",
            "use.py": "import lib\ndef f(x): x.apply_discount()  # HIT\nlib.apply_discount()\n",
        },
    ),
    "method defined twice": (
        "(self)",
        "(self, rate)",
        {
            "cart.py": "class A:\n def apply_discount(self): pass\nA().apply_discount() # HIT\n",
            "use.py": "class B:\n    def apply_discount(s): pass\ndef f(x): x.apply_discount()\n",
        },
    ),
    "javascript": (
        "(a) =>",
        "(a, b) =>",
        {
            "lib/money.js": "export const price = (a) => a;\nexport default price;\n",
            "lib/index.js": "export * from './money';\n",
            "a.js": "import { price as p } from './lib';\nfunction f() { p(1) } // HIT\n",
            "b.mjs": "import * as m from './lib/money.js';\nm.price(1); // HIT\n",
            "c.cjs": "const { price } = require('./lib/money');\nprice(1); // HIT\n",
            "d.ts": "import price from './lib/money';\nprice(1); // HIT\n",
            "e.js": "import { price } from 'stripe';\nprice(1);\n",
        },
    ),
    "typescript": (
        "get(): number",
        "get(): string",
        {
            "cart.ts": "export class Cart {\n get(): number {}\n f() { this.get() } // HIT\n}\n",
            "use.ts": """import { Cart } from './cart';
function f(cart: Cart) { cart.get() } // HIT
function g(map: Map<string, Cart>) { map.get() }
class Shop { constructor(private cart: Cart) {}
  f() { this.cart.get() } // HIT
}
class Big extends Cart { f() { super.get() } } // HIT
""",
        },
    ),
    "tsx": (
        "{ a }",
        "{ a, b }",
        {
            "src/Row.tsx": "export function Row({ a }) { return <p /> }\n",
            "src/a/B.tsx": "import { Row } from '@/Row';\nconst L = () => <Row a={1} />; // HIT\n",
        },
    ),
    "go": (
        "Get() int",
        "Get(key string) int",
        {
            "go.mod": "module example.com/shop\n",
            "cart/a.go": "package cart\ntype Cart struct{}\nfunc NewCart() *Cart { return nil }\n",
            "cart/b.go": "package cart\nfunc (c *Cart) Get() int { return 1 }\n",
            "cart/c.go": "package cart\nfunc (c Cart) F() { c.Get() } // HIT\n",
            "main.go": """package main
import ("net/http"; "example.com/shop/cart")
func a() { c := cart.NewCart(); c.Get() } // HIT
func b() { c := &cart.Cart{}; c.Get() } // HIT
func c(h http.Header) { h.Get(); http.Get() }
""",
        },
    ),
    "java": (
        "int get()",
        "int get(int key)",
        {
            "main/shop/Cart.java": """package shop;
class Cart { int get() { return 1; }
  void f() { get(); } // HIT
}""",
            "test/shop/Near.java": "package shop;\nclass Near { int f(Cart c) { c.get(); } } //HIT",
            "main/web/Page.java": """package web;
import shop.Cart;
class Page {
  void f() { cart.get(); } // HIT
  void g() { var c = new Cart(); c.get(); } // HIT
  void h(List<Cart> cart) { cart.get(); }
  private Cart cart;
}""",
        },
    ),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("project", PROJECTS)
def test_changed_signature_brings_its_callers_and_no_others(project, ending):
    before, after, files = PROJECTS[project]
    files = {path: text.replace("\n", ending) for path, text in files.items()}
    path = next(path for path, text in files.items() if before in text)
    change = change_between(files, {**files, path: files[path].replace(before, after, 1)})
    snippets = local_graph(change, None).survey(change.diff.files).snippets
    assert {each.source for each in snippets if each.kind is SnippetKind.CALLER} == {
        f"{path}:{number}"
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if "HIT" in line
    }
