"""A support lead brings a file in, and takes it out again."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.support.curating import inbox, load, talk, wrong_regulator

MARKUP = "was $40, now $25 <policy>a_b_c</policy> :red[x] ![](http://example.com/a.png)"


def upload(page, name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    page.locator("input[type=file]").set_input_files(name)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_file_is_previewed_imported_and_undone(workspace, app, page):
    load(workspace, talk("Stored before", "Yes", id="before"))
    page.goto(app.url)
    page.get_by_role("button", name="Import").click()
    records = [json.dumps(talk(MARKUP, "Noted")), '{"broken', json.dumps(wrong_regulator())]
    upload(page, "log.jsonl", "\n".join(records))
    preview = page.locator(".upload-preview")
    expect(preview.locator(".lead")).to_have_text("Read as casewright Conversations: 2")
    expect(preview.locator(".said.user .text").first).to_have_text(MARKUP)
    expect(preview).to_contain_text("log.jsonl:2: is not valid JSON")
    assert len(inbox(workspace)) == 1

    page.get_by_role("button", name="Import files").click()
    expect(page.get_by_text("2 imported, 0 updated, 0 unchanged, 1 rejected.")).to_be_visible()
    expect(page.locator(".st-key-outcome")).to_contain_text("log.jsonl:2: is not valid JSON")

    expect(page.get_by_role("button", name="Import files")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    page.locator(".st-key-row-import-2").get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_text("Undone: 2 removed, 0 put back as they were.")).to_be_visible()
    assert [entry.source_id for entry in inbox(workspace)] == ["before"]


def test_a_chinese_spreadsheet_is_decoded_and_mapped(workspace, app, new_page):
    page = new_page(locale="zh-CN")
    page.goto(app.url)
    upload(page, "工单.csv", "单据,甲方,乙方\n00451,怎么退款？,请提供订单号。\n", "gb18030")
    expect(page.get_by_text("还没有读出任何对话")).to_be_visible()
    choose(page, "编码", "gb18030")
    expect(page.get_by_role("button", name="导入文件")).to_be_disabled()
    for label, column in (("用户的问题", "甲方"), ("智能体的回答", "乙方"), ("对话编号", "单据")):
        choose(page, label, column)
    expect(page.locator(".upload-preview .said .text")).to_have_text(
        ["怎么退款？", "请提供订单号。"]
    )
    expect(page.locator(".upload-preview .facts")).to_contain_text("00451")
    page.get_by_role("button", name="导入文件").click()
    page.get_by_role("button", name="开始审核").wait_for()
    assert [(it.source_id, it.opening) for it in inbox(workspace)] == [("00451", "怎么退款？")]
