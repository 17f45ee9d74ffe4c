"""GitHub, GitLab, Bitbucket, Linear and Jira, each behind a forge or a tracker."""
