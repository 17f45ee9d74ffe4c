"""What we ask GitLab's GraphQL API."""

PULL = """
    iid webUrl title state draft author { username } sourceBranch diffHeadSha targetBranch
    sourceProjectId targetProjectId sourceProject { fullPath } mergeCommitSha updatedAt
"""
JOBS = "pageInfo { hasNextPage endCursor } nodes { id name kind status allowFailure webPath }"
STATUS = f"""{PULL} mergeStatusEnum userNotesCount approvedBy {{ nodes {{ username }} }}
    reviewers {{ nodes {{ username mergeRequestInteraction {{ reviewState }} }} }}
    headPipeline {{ id status path jobs(retried: false, first: 100) {{ {JOBS} }} }}
"""
SEVERAL = """query($path: ID!, $iids: [String!]) {{ project(fullPath: $path) {{
    mergeRequests(iids: $iids, first: {count}) {{ nodes {{ {fields} }} }}
}} }}"""
MORE_JOBS = f"""query($path: ID!, $iid: String!, $after: String) {{ project(fullPath: $path) {{
    mergeRequest(iid: $iid) {{
        headPipeline {{ jobs(retried: false, first: 100, after: $after) {{ {JOBS} }} }}
    }}
}} }}"""
REQUEST_CHANGES = """mutation($path: ID!, $iid: String!) {
    mergeRequestRequestChanges(input: {projectPath: $path, iid: $iid}) { errors }
}"""
