"""What we ask GitHub's GraphQL API about pull requests."""

PAGE = "pageInfo { hasNextPage endCursor }"
PULL = """
    number url title state isDraft author { login } headRefName headRefOid baseRefName
    isCrossRepository headRepository { nameWithOwner } mergeCommit { oid } updatedAt
"""
COMMENT = "id author { login } body url"
CHECKS = f"""{PAGE} nodes {{
    ... on CheckRun {{
        id databaseId name status conclusion detailsUrl
        checkSuite {{ workflowRun {{ event workflow {{ name }} }} }}
    }}
    ... on StatusContext {{ id context state targetUrl }}
}}"""
REVIEWS = "(first: 50) { nodes { author { login } state } }"
STATUS = f"""fragment Status on PullRequest {{
    {PULL} mergeable totalCommentsCount latestReviews{REVIEWS} latestOpinionatedReviews{REVIEWS}
    commits(last: 1) {{ nodes {{ commit {{
        statusCheckRollup {{ id contexts(first: 100) {{ {CHECKS} }} }}
    }} }} }}
}}"""


def in_repository(selection: str, variables: str = "", beside: str = "") -> str:
    return f"""query($owner: String!, $name: String! {variables}) {{
        repository(owner: $owner, name: $name) {{ {selection} }} {beside}
    }}"""


def search(selection: str) -> str:
    # A search alone finds nothing in a repository that doesn't exist, and doesn't say so.
    return in_repository(
        "id",
        "$text: String!, $after: String",
        f"search(query: $text, type: ISSUE, first: 100, after: $after) "
        f"{{ {PAGE} nodes {{ {selection} }} }}",
    )


def of_pull(connection: str, selection: str) -> str:
    return in_repository(
        f"pullRequest(number: $number) {{ {connection}(first: 100, after: $after) "
        f"{{ {PAGE} nodes {{ {selection} }} }} }}",
        "$number: Int!, $after: String",
    )


def of_node(kind: str, connection: str, selection: str) -> str:
    return f"""query($id: ID!, $after: String) {{ node(id: $id) {{
        ... on {kind} {{ {connection}(first: 100, after: $after) {{ {selection} }} }}
    }} }}"""


CONVENTIONS = in_repository("""
    defaultBranchRef { name } viewerDefaultMergeMethod
    mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
""")
GET = in_repository(f"pullRequest(number: $number) {{ {PULL} body }}", "$number: Int!")
LIST = in_repository(
    f"""pullRequests(
        states: $states, headRefName: $branch, first: 100, after: $after,
        orderBy: {{field: UPDATED_AT, direction: DESC}}
    ) {{ {PAGE} nodes {{ {PULL} body }} }}""",
    "$states: [PullRequestState!], $branch: String, $after: String",
)
SEARCH = search(f"... on PullRequest {{ {PULL} body }}")
MORE_CHECKS = of_node("StatusCheckRollup", "contexts", CHECKS)
CHECK = """query($id: ID!) { node(id: $id) {
    ... on CheckRun { databaseId title summary text detailsUrl checkSuite { app { slug } } }
    ... on StatusContext { description targetUrl }
} }"""
THREAD_COMMENTS = f"{PAGE} nodes {{ {COMMENT} state }}"
THREADS = of_pull(
    "reviewThreads",
    f"id isResolved path line originalLine comments(first: 30) {{ {THREAD_COMMENTS} }}",
)
MORE_OF_THREAD = of_node("PullRequestReviewThread", "comments", THREAD_COMMENTS)
REMARKS = {
    "reviews": of_pull("reviews", f"{COMMENT} state"),
    "comments": of_pull("comments", COMMENT),
}
