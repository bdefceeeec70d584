"""What stands in for each kind of personal data.

A placeholder keeps the shape of what it replaces, so that a case still makes sense to an agent, and
comes from a range that belongs to nobody, so that it is known for one when it is met again.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta

_FIRST_AREA_CODE = 202

SHAPES: dict[str, Callable[[int], str]] = {
    "email": lambda n: f"user{n}@example.com",
    "phone": lambda n: f"+1-{_FIRST_AREA_CODE + n // 100}-555-01{n % 100:02d}",
    "chinese_phone": lambda n: f"100000{n:05d}",
    "card": lambda n: f"40000000000{n:05d}",
    "iban": lambda n: f"GB00MASK{n:014d}",
    "chinese_id": lambda n: f"00000019000101{n:04d}",
    "secret": lambda n: f"masked-secret-{n}",
    "name": lambda n: f"Name{n}",
    "birth_date": lambda n: f"{date(1900, 1, 1) + timedelta(n - 1)}",
    "street": lambda n: f"{n} Example Street",
    "number": lambda n: f"99000{n:04d}",
    "other": lambda n: f"masked{n}",
}

PLACEHOLDER = re.compile(
    r"user\d+@example\.com|\+1-\d{3}-555-01\d\d|1\d{3}55501\d\d|100000\d{5}|40000000000\d{5}"
    r"|GB00MASK\d{14}|00000019000101\d{4}|masked(?:-secret-)?\d+|Name\d+|190\d-\d\d-\d\d"
    r"|\d{1,6} Example Street|99000\d{4}"
)
