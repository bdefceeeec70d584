"""What tokens cost, by the price list that ships in genai-prices."""

import math
from functools import cache

from evaluator.models.prompt import Tokens
from evaluator.results import Usage

_BATCH_SHARE = 0.5
_STEP = 1000


def usage_of(model: str, tokens: Tokens, *, batch: bool = False) -> Usage:
    prompt_tokens = tokens.input + tokens.cache_read + tokens.cache_write
    rates = _rates(model, _STEP * max(1, math.ceil(prompt_tokens / _STEP)))
    if rates is None:
        return Usage(1, prompt_tokens, tokens.output, None)
    cost = sum(rate * count for rate, count in zip(rates, tokens, strict=True))
    return Usage(1, prompt_tokens, tokens.output, cost * (_BATCH_SHARE if batch else 1))


def has_price(model: str) -> bool:
    return _rates(model, _STEP) is not None


@cache
def _rates(model: str, prompt_size: int) -> tuple[float, ...] | None:
    """Dollars for one token of each kind. Some models charge more once a prompt is long."""
    import genai_prices

    def price(output: int = 0, cache_read: int = 0, cache_write: int = 0) -> float:
        usage = genai_prices.Usage(
            input_tokens=prompt_size,
            output_tokens=output,
            cache_read_tokens=cache_read,
            cache_write_tokens=cache_write,
        )
        return float(genai_prices.calc_price(usage, model).total_price) / prompt_size

    try:
        plain = price()
    except LookupError:
        return None
    output = price(output=prompt_size) - plain
    return plain, output, price(cache_read=prompt_size), price(cache_write=prompt_size)
