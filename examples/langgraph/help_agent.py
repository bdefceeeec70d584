"""The production agent: a graph that searches the help centre before it answers."""

import re

from langchain_core.messages import BaseMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition

PROMPT = SystemMessage("Answer from the help centre alone. If it does not say, admit that.")
ARTICLES = {
    "returns": "Returns are free within 30 days of delivery.",
    "returns-2023": "Archived: returns were accepted within 14 days of delivery.",
    "warranty": "The warranty covers faults for two years.",
}


@tool(response_format="content_and_artifact")
def search_help(query: str) -> tuple[str, list[dict[str, str]]]:
    """Find the help centre's articles on a topic."""
    words = re.findall(r"\w{4,}", query.lower())
    found = [
        {"id": name, "text": text}
        for name, text in ARTICLES.items()
        if any(word in text.lower() for word in words)
    ]
    return "\n".join(article["text"] for article in found) or "Nothing was found.", found


def build_graph(model: str) -> CompiledStateGraph[MessagesState]:
    chat = ChatOpenAI(model=model, use_responses_api=False).bind_tools([search_help])

    async def answer(state: MessagesState) -> dict[str, list[BaseMessage]]:
        return {"messages": [await chat.ainvoke([PROMPT, *state["messages"]])]}

    graph = StateGraph(MessagesState)
    graph.add_node("answer", answer)
    graph.add_node("tools", ToolNode([search_help]))
    graph.add_edge(START, "answer")
    graph.add_conditional_edges("answer", tools_condition)
    graph.add_edge("tools", "answer")
    return graph.compile()
