from curator.ingest.reading import LateFeedback
from tests.ingest.reading.helpers import assistant, chat, only, read, read_files, transcript, user
from tests.ingest.reading.samples import dify_row, tree

DISLIKED = {"annotation": {"rating": -1, "comment": "Wrong part"}}
BRANCHED = tree(
    "a3",
    ("q1", None, user("Which?")),
    ("a1", "q1", assistant("LX-300")),
    ("q2", None, user("Which takes 24 V?")),
    (
        "a3",
        "q2",
        assistant("LX-320") | {"sources": [{"source": {"name": "lx.pdf"}, "document": ["4-36 V"]}]},
    ),
    ("a2", "q2", assistant("LX-310") | DISLIKED),
)
VOTE = {
    "id": "f1",
    "data": {"rating": -1},
    "meta": {"chat_id": "w1", "message_id": "a2"},
    "user": {"name": "Mei Chen"},
}


def test_the_active_branch_is_the_transcript_and_feedback_on_another_is_kept():
    conversation = only(read(BRANCHED))
    assert transcript(conversation) == ["user: Which takes 24 V?", "assistant: LX-320"]
    assert conversation["messages"][1]["sources"] == [{"title": "lx.pdf", "text": "4-36 V"}]
    assert conversation["feedback"] == [
        {
            "rating": "down",
            "comment": "Wrong part",
            "message": 1,
            "metadata": {"rated_reply": "LX-310"},
        }
    ]


def test_a_vote_in_both_exports_counts_once():
    both = only(read_files({"votes": [VOTE], "chats": [BRANCHED]}))
    assert both["feedback"] == only(read(BRANCHED))["feedback"]
    assert both["metadata"]["people"] == ["Mei Chen"]


def test_a_vote_brings_its_snapshot_or_else_waits_for_the_store():
    assert only(read(VOTE | {"snapshot": {"chat": BRANCHED}}))["id"] == "w1"
    assert read(VOTE) == [LateFeedback("log:1", "w1", "a2", {"rating": "down"})]


def dify_vote(message, rating, source="user"):
    return {
        "conversation_id": "d1",
        "message_id": message,
        "rating": rating,
        "content": "Why",
        "from_source": source,
    }


def test_difys_pages_and_feedback_list_join_with_staff_kept_apart():
    resource = {"segment_id": "s1", "document_name": "lx.pdf", "content": "4-36 V"}
    found, late = read_files(
        {
            "page1": {"data": [dify_row("m2", "c", "d", 5, retriever_resources=[resource])]},
            "page2": {
                "data": [dify_row("m1", "a", "<think>Hmm</think>b", feedback={"rating": "dislike"})]
            },
            "votes": {
                "data": [
                    dify_vote("m1", "dislike"),
                    dify_vote("m2", "like", "admin"),
                    dify_vote("m0", "like"),
                ]
            },
        }
    )
    conversation = found.conversation
    assert transcript(conversation) == transcript(chat("a", "b", "c", "d"))
    assert conversation["feedback"] == [{"rating": "down", "comment": "Why", "message": 1}]
    assert conversation["metadata"]["staff_ratings"] == [{"rating": "up", "comment": "Why"}]
    assert conversation["messages"][3]["sources"] == [
        {"id": "s1", "title": "lx.pdf", "text": "4-36 V"}
    ]
    assert (found.whole, late.message_id) == (False, "m0")


def test_difys_table_of_feedback_gives_the_rated_turns():
    table = (
        "conversation_id,message_id,user_query,ai_response,feedback_rating_raw,feedback_comment,feedback_source\n"
        "d1,m1,a,b,dislike,Vague,user\n"
    )
    conversation = only(read(table))
    assert transcript(conversation) == ["user: a", "assistant: b"]
    assert conversation["feedback"] == [{"rating": "down", "comment": "Vague", "message": 1}]
