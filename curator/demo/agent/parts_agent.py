"""A rule-based support agent for Tessvale Components, an invented distributor, in two versions.

Version 2 has a regression for the demo to find: see `best_seller`.
"""

import json
import re
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CATALOGUE: Json = json.loads(Path(__file__).with_name("catalogue.json").read_text("utf-8"))
PARTS: dict[str, Json] = CATALOGUE["parts"]
# With re.ASCII, \b also falls between a part number and the Chinese text around it.
FLAGS = re.IGNORECASE | re.ASCII

PART_NUMBER = r"\b(LX|LN|QF|TS|MK|RY|PS)[- ]?(\d{2,4}[A-Z]?)\b"
ORDER_NUMBER = r"\bSO-?(\d{5})\b"
QUANTITY = r"(?:for|qty|buy|need) (\d[\d,]*)|(\d[\d,]*) ?(?:pcs|pieces|units|[片个颗只台])"
CATEGORIES = {
    "ldo": r"\bLDO|线性稳压",
    "regulator": r"regulator|buck|稳压|降压",
    "mosfet": r"fet\b|MOS ?管",
    "sensor": r"sensor|传感器",
    "microcontroller": r"microcontroller|\bMCU|单片机",
    "relay": r"relay|继电器",
    "power_supply": r"power supply|\bPSU|导轨电源",
}
CONDITIONS = {
    "voltage_v": r"(\d*\.?\d+) ?(?:V\b|volts?|伏)(?! out)",
    "current_a": r"(\d*\.?\d+) ?(?:A\b|amps?|安)",
    "temp_c": r"(\d+) ?(?:°?C\b|℃|度)",
    "max_price_usd": r"(?:under|below) \$(\d*\.?\d+)",
    "package": r"\b(SOT-23|SOIC|QFN|LQFP|DPAK|TO-220)\b",
    "features": r"\b(I2C|SPI|USB|(?-i:CAN)|BLE|logic-level|automotive)\b",
    "in_stock": r"(in stock|现货)",
}
# The words that ask for a spec, and its unit. The more specific come first.
SPECS = {
    "absolute_max_v": (r"abs(?:olute)? max|极限", " V"),
    "quiescent_ua": (r"quiescent|\bIq\b|静态", " µA"),
    "dropout_mv": (r"dropout|压差", " mV"),
    "on_resistance_mohm": (r"\bRds|on.resistance|导通电阻", " mΩ"),
    "switching_khz": (r"switching|开关频率", " kHz"),
    "accuracy_c": (r"accura|精度", " °C"),
    "flash_kb": (r"flash|闪存", " KB"),
    "ram_kb": (r"\bS?RAM\b|内存", " KB"),
    "coil_ma": (r"coil|线圈", " mA"),
    "max_temp_c": (r"temperature|how hot|温度", " °C"),
    "max_current_a": (r"current|amps|电流", " A"),
    "max_voltage_v": (r"volt|input|电压|耐压", " V"),
}
HELP_TOPICS = {
    "returns": r"return|refund|退货|退款",
    "shipping": r"shipping|运费|包邮",
    "samples": r"sample|样品",
    "invoices": r"invoice|发票",
    "payment": r"payment|credit terms|账期|付款",
    "warranty": r"warranty|质保|保修",
}
INTENTS = {
    "handover": r"\b(?:person|human)\b|人工",
    "policy": "|".join(HELP_TOPICS.values()),
    "order_status": rf"{ORDER_NUMBER}|(?:my|our) order|订单",
    "price": r"price|cost|quote|how much (?:is|are|for)|多少钱|[单报]价|价格",
    "stock": r"stock|availab|lead time|库存|[现有]货|交期",
    "spec": "|".join(pattern for pattern, _ in SPECS.values()),
}
ORDER_STATUS_IN_CHINESE = {
    "awaiting payment": "待付款",
    "backordered": "缺货待补",
    "being packed": "正在打包",
    "shipped": "已发货",
    "held at customs": "海关查验中",
    "delivered": "已签收",
}


def search_parts(category: str, **conditions: Any) -> list[Json]:
    listings = (listing(number) for number, part in PARTS.items() if part["category"] == category)
    return [part for part in listings if all(meets(part, *item) for item in conditions.items())]


def listing(number: str) -> Json:
    part = PARTS[number]
    ratings = part["datasheets"][-1]["specs"]
    return (
        {"part": number, "price_usd": part["price_lists"][-1]["usd_from_quantity"]["1"]}
        | {name: value for name, value in ratings.items() if name.startswith("max_")}
        | {name: part[name] for name in ("package", "features", "stock", "units_sold")}
    )


def meets(part: Json, condition: str, wanted: Any) -> bool:
    match condition:
        case "max_price_usd":
            return bool(part["price_usd"] <= wanted)
        case "package":
            return wanted.lower() in part["package"].lower()
        case "features":
            return set(map(str.lower, wanted)) <= set(map(str.lower, part["features"]))
        case "in_stock":
            return bool(part["stock"])
        case _:
            return bool(part.get(f"max_{condition}", 0) >= wanted)


TOOLS: dict[str, Callable[..., Any]] = {
    "search_parts": search_parts,
    "get_datasheet": lambda part: PARTS[part]["datasheets"],
    "get_price": lambda part: PARTS[part]["price_lists"],
    "check_stock": lambda part: {name: PARTS[part][name] for name in ("stock", "lead_weeks")},
    "get_order": lambda order: CATALOGUE["orders"].get(order, {"error": "no such order"}),
    "get_help": lambda topic, language: CATALOGUE["help"][topic][language],
    "transfer_to_human": lambda reason: {"status": "queued"},
}


def first_match(patterns: dict[str, str], text: str) -> str | None:
    return next((name for name, words in patterns.items() if re.search(words, text, FLAGS)), None)


def parts_named(text: str) -> list[str]:
    numbers = ("-".join(halves).upper() for halves in re.findall(PART_NUMBER, text, FLAGS))
    return [number for number in numbers if number in PARTS]


def stated_conditions(text: str) -> Json:
    """Conditions in the order in which they were stated. A later value replaces an earlier one."""
    text = re.sub(PART_NUMBER, "", text, flags=FLAGS)
    conditions: Json = {}
    for _, name, value in sorted(
        (found.start(), name, found[1])
        for name, pattern in CONDITIONS.items()
        for found in re.finditer(pattern, text, FLAGS)
    ):
        if name == "features":
            conditions.setdefault(name, []).append(value)
        elif name == "in_stock":
            conditions[name] = True
        else:
            conditions[name] = value if name == "package" else float(value)
    return conditions


class Turn:
    """The customer's latest question, and what the agent does to answer it."""

    def __init__(self, messages: list[Json]) -> None:
        asked = [message["content"] for message in messages if message["role"] == "user"]
        self.question: str = asked[-1]
        self.all_asked = "\n".join(asked)
        self.language = "zh" if re.search(r"[\u4e00-\u9fff]", self.all_asked) else "en"
        self.category = first_match(CATEGORIES, self.all_asked)
        spoken = "\n".join(message["content"] for message in messages if message["role"] != "tool")
        self.part = next(iter(parts_named(self.question) or parts_named(spoken)[-1:]), None)
        self.tool_calls: list[Json] = []
        self.sources: list[Json] = []

    def intent(self) -> str:
        describes_a_need = first_match(CATEGORIES, self.question) or (
            self.category and stated_conditions(self.question)
        )
        if describes_a_need and not parts_named(self.question):
            return "selection"
        return first_match(INTENTS, self.question) or "other"

    def call(self, tool: str, **arguments: Any) -> Any:
        result = TOOLS[tool](**arguments)
        self.tool_calls.append({"name": tool, "arguments": arguments, "result": result})
        return result

    def say(self, english: str, chinese: str) -> str:
        return chinese if self.language == "zh" else english


Chooser = Callable[[Turn, Json], Json | None]


def cheapest_fit(turn: Turn, conditions: Json) -> Json | None:
    found: list[Json] = turn.call("search_parts", category=turn.category, **conditions)
    return min(found, key=lambda part: part["price_usd"], default=None)


def best_seller(turn: Turn, conditions: Json) -> Json | None:
    # Meant to end "nothing fits" answers by searching wider. Nothing checks the other conditions.
    main_condition = dict(islice(conditions.items(), 1))
    found: list[Json] = turn.call("search_parts", category=turn.category, **main_condition)
    return max(found, key=lambda part: part["units_sold"], default=None)


def recommend(turn: Turn, choose: Chooser) -> str:
    if not (conditions := stated_conditions(turn.all_asked)):
        return turn.say("What voltage and current must it handle?", "请问电压和电流要求是多少？")
    if not (part := choose(turn, conditions)):
        return turn.say("Nothing we carry meets all of that.", "目前没有满足全部条件的型号。")
    units = {name: unit for name, (_, unit) in SPECS.items() if name in part}
    ratings = ", ".join(f"{part[name]:g}{unit}" for name, unit in reversed(units.items()))
    number, package, price = part["part"], part["package"], part["price_usd"]
    return turn.say(
        f"I recommend the {number} ({package}), rated to {ratings}, at ${price:.2f} each.",
        f"推荐 {number}（{package}），额定上限 {ratings}，单价 {price:.2f} 美元。",
    )


def give_spec(turn: Turn) -> str:
    sheet = turn.call("get_datasheet", part=turn.part)[0]
    title = f"{turn.part} datasheet, revision {sheet['revision']}"
    turn.sources.append({"title": title, "text": json.dumps(sheet["specs"])})
    name = first_match({name: words for name, (words, _) in SPECS.items()}, turn.question)
    if name is None or name not in sheet["specs"]:
        return turn.say("The datasheet does not give that figure.", "规格书中没有这项参数。")
    figure = f"{sheet['specs'][name]:g}{SPECS[name][1]}"
    return turn.say(f"The {turn.part} datasheet gives {figure}.", f"{turn.part} 标称 {figure}。")


def give_price(turn: Turn) -> str:
    found = re.search(QUANTITY, re.sub(PART_NUMBER, "", turn.question, flags=FLAGS), FLAGS)
    quantity = max(1, int((found[1] or found[2]).replace(",", ""))) if found else 1
    breaks = turn.call("get_price", part=turn.part)[-1]["usd_from_quantity"]
    each = min(price for start, price in breaks.items() if int(start) <= quantity)
    return turn.say(
        f"The {turn.part} is ${each:.2f} each for {quantity:,}: ${each * quantity:,.2f} in all.",
        f"{turn.part} 买 {quantity} 个，单价 {each:.2f} 美元，合计 {each * quantity:.2f} 美元。",
    )


def give_stock(turn: Turn) -> str:
    supply = turn.call("check_stock", part=turn.part)
    if stock := supply["stock"]:
        return turn.say(f"We have {stock:,} of the {turn.part}.", f"{turn.part} 现货 {stock} 个。")
    return turn.say(
        f"The {turn.part} is out of stock. The lead time is {supply['lead_weeks']} weeks.",
        f"{turn.part} 暂时缺货，交期 {supply['lead_weeks']} 周。",
    )


def track_order(turn: Turn) -> str:
    if not (numbers := re.findall(ORDER_NUMBER, turn.all_asked, FLAGS)):
        return turn.say("What is the order number?", "请问订单号是多少？")
    number = f"SO-{numbers[-1]}"
    order = turn.call("get_order", order=number)
    if "error" in order:
        return turn.say(f"I can't find {number}. Is that right?", f"查不到 {number}，请核对单号。")
    status, date = order["status"], order.get("delivery_date", turn.say("not set", "待定"))
    return turn.say(
        f"{number} is {status}. Delivery date: {date}.",
        f"{number} {ORDER_STATUS_IN_CHINESE[status]}，送达日期：{date}。",
    )


def answer(turn: Turn, intent: str, choose: Chooser) -> str:
    match intent:
        case "selection":
            return recommend(turn, choose)
        case "spec" | "price" | "stock" if turn.part:
            return {"spec": give_spec, "price": give_price, "stock": give_stock}[intent](turn)
        case "spec" | "price" | "stock":
            return turn.say("Which part number do you mean?", "请问您指的是哪个型号？")
        case "order_status":
            return track_order(turn)
        case "policy":
            topic = first_match(HELP_TOPICS, turn.question)
            return str(turn.call("get_help", topic=topic, language=turn.language))
        case "handover":
            turn.call("transfer_to_human", reason=turn.question)
            return turn.say("I'm passing you to a colleague now.", "正在为您转接人工客服。")
        case _:
            return turn.say("Which part or order is this about?", "请问是关于哪个型号或订单？")


def respond(request: Json, choose: Chooser) -> Json:
    started = time.perf_counter()
    turn = Turn(request["messages"])
    intent = turn.intent()
    parsed = time.perf_counter()
    text = answer(turn, intent, choose)
    seconds = {"parse": parsed - started, "answer": time.perf_counter() - parsed}
    return {
        "text": text,
        "fields": {"intent": intent},
        "tool_calls": turn.tool_calls,
        "sources": turn.sources,
        "stage_ms": {stage: round(taken * 1000, 3) for stage, taken in seconds.items()},
    }


def invoke_v1(request: Json) -> Json:
    return respond(request, cheapest_fit)


def invoke_v2(request: Json) -> Json:
    return respond(request, best_seller)
