"""Issues and Projects boards on GitHub."""

from collections.abc import Iterator
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Ticket
from jupyter_orca.integrations.services.github import Repository, author
from jupyter_orca.integrations.services.github_queries import PAGE, in_repository, of_node, search
from jupyter_orca.integrations.services.replies import dig
from jupyter_orca.integrations.services.tracker import (
    LATEST_COMMENTS,
    Board,
    Details,
    Remark,
    choose_board,
)

NO_STATUS = "No status"
INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR")
FIELDS = """
    __typename number title url updatedAt
    assignees(first: 10) { nodes { login } } labels(first: 20) { nodes { name } }
"""


def _either(more: str = "") -> str:
    # The two types' states are different enums, which can't share a name in one answer.
    return (
        f"... on Issue {{ {FIELDS} state {more} }} "
        f"... on PullRequest {{ {FIELDS} pullState: state {more} }}"
    )


SEARCH = search(_either())
GET = in_repository(
    f"""issueOrPullRequest(number: $number) {{ {_either("body")} ... on Issue {{
        author {{ login }}
        comments(last: {LATEST_COMMENTS}) {{
            nodes {{ author {{ login }} authorAssociation body isMinimized }}
        }}
    }} }}""",
    "$number: Int!",
)
BOARDS = in_repository(
    f"""projectsV2(first: 100, after: $after) {{ {PAGE} nodes {{
        id title closed
        field(name: "Status") {{ ... on ProjectV2SingleSelectField {{ options {{ name }} }} }}
    }} }}""",
    "$after: String",
)
CARDS = of_node(
    "ProjectV2",
    "items",
    f"""{PAGE} nodes {{
        isArchived content {{ {_either()} }}
        fieldValueByName(name: "Status") {{ ... on ProjectV2ItemFieldSingleSelectValue {{ name }} }}
    }}""",
)


class GitHubIssues(Repository):
    def search(self, text: str, mine: bool, closed: bool) -> Iterator[Ticket]:
        terms = ["is:issue", "" if closed else "is:open", "assignee:@me" if mine else "", text]
        return map(_ticket, self._search(SEARCH, *terms))

    def get(self, key: str) -> Details:
        what = f"issue {self.project.path}#{key}"
        if not (node := self._ask(GET, what, number=int(key))["issueOrPullRequest"]):
            raise self._api.missing(what)
        comments = [
            Remark(author(each), each["body"])
            for each in filter(None, dig(node, "comments", "nodes") or [])
            if not each["isMinimized"]
            and (each["authorAssociation"] in INSIDERS or author(each) == author(node))
        ]
        return Details(_ticket(node), node["body"], comments=comments)

    def board(self, name: str | None) -> Board | None:
        try:
            found = self._each(BOARDS, ["projectsV2"], self._what)
            boards = [(node["title"], node) for node in found if not node["closed"]]
        except OrcaError as error:
            if error.code != "forbidden":
                raise
            step = f"`gh auth refresh --hostname {self.project.host} --scopes read:project`"
            raise OrcaError("forbidden", f"{error.message} For boards, run {step}.") from error
        if not (chosen := choose_board(boards, name)):
            return None
        title, board = chosen
        items = self._api.nodes(CARDS, ["node", "items"], f"board {title}", id=board["id"])
        cards = (
            (dig(item, "fieldValueByName", "name") or NO_STATUS, _ticket(item["content"]))
            for item in items
            # A draft has no content of these types, and no address to start from.
            if item["content"] and not item["isArchived"]
        )
        columns = [option["name"] for option in dig(board, "field", "options") or []]
        return Board(title, [each for each, _ in boards], columns, cards)


def _ticket(node: Any) -> Ticket:
    state = (node.get("state") or node["pullState"]).lower()
    return Ticket(
        service="github",
        kind="issue" if node["__typename"] == "Issue" else "pull",
        key=f"#{node['number']}",
        title=node["title"],
        url=node["url"],
        state=state,
        closed=state != "open",
        people=[each["login"] for each in node["assignees"]["nodes"] if each],
        labels=[each["name"] for each in dig(node, "labels", "nodes") or [] if each],
        updated=node["updatedAt"],
    )
