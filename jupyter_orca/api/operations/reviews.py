"""Operations on comments and on what has been reviewed."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import RepoFolder, StepKey, WorktreeName
from jupyter_orca.api.operations.diffs import FilePath
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.reviews import Comment, Review, Side

CommentId = Annotated[str, "The comment's id"]
OldSide = Annotated[str | None, "The checkpoint that is the old side, or `review`"]
NewSide = Annotated[str | None, "The checkpoint that is the new side"]


class AddComment(Operation[Comment], operation="comment.add", access="write"):
    """Comment on a line, a range, a notebook's cell or a whole file of a worktree."""

    worktree: WorktreeName
    path: FilePath
    text: Annotated[str, "The comment, in Markdown"]
    line: Annotated[int | None, "The first line, from 1; with `cell`, within the cell"] = None
    end_line: Annotated[int | None, "The last line of a range"] = None
    cell: Annotated[int | None, "A notebook's cell, from 1"] = None
    side: Annotated[Side, "Whether those count in the worktree's file or in the base's"] = "new"
    since: OldSide = None
    until: NewSide = None
    quote: Annotated[
        str | None, "The code that you saw there, which is found again if it has moved"
    ] = None
    repo: RepoFolder = None
    key: StepKey = None


class Annotate(Operation[Comment], operation="comment.annotate", access="write", internal=True):
    """Comment on an element of a page, or on a notebook's output, as the user saw it."""

    worktree: WorktreeName
    path: Annotated[str, "The page's address, or the notebook's path"]
    text: Annotated[str, "The comment, in Markdown"]
    cell: Annotated[int | None, "The notebook's cell, from 1"] = None
    quote: Annotated[str, "The cell's code"] = ""
    selector: Annotated[str, "A CSS selector for the element"] = ""
    html: Annotated[str, "The element's HTML"] = ""
    css: Annotated[str, "The CSS that matters to it"] = ""
    view: Annotated[str, "How the page was shown"] = ""
    picture: Annotated[str | None, "A PNG in base64"] = None


class ReadPicture(Operation[Text], operation="comment.picture", access="read", internal=True):
    """Give the picture of a comment's element, as a PNG in base64."""

    id: CommentId


class ListComments(Operation[list[Comment]], operation="comment.list", access="read"):
    """List a worktree's comments, and whether the code of each has changed."""

    worktree: WorktreeName
    repo: RepoFolder = None


class EditComment(Operation[Comment], operation="comment.edit", access="write"):
    """Reword a comment. One that was sent becomes a draft again."""

    id: CommentId
    text: Annotated[str, "The comment, in Markdown"]


class ResolveComment(Operation[Comment], operation="comment.resolve", access="write"):
    """Mark a comment as dealt with."""

    id: CommentId
    reopen: Annotated[bool, "Make it a draft again, to be sent once more"] = False


class RemoveComment(Operation[Nothing], operation="comment.remove", access="write"):
    """Delete a comment."""

    id: CommentId


class SendComments(Operation[list[Comment]], operation="comment.send", access="execute"):
    """Give the drafts to the worktree's agent as one prompt. This finishes a review."""

    worktree: WorktreeName
    agent: Annotated[str | None, "The agent's id (default: the worktree's latest)"] = None
    repo: RepoFolder = None
    key: StepKey = None


class ShowReview(Operation[Review], operation="review.show", access="read"):
    """Show a worktree's viewed files and comments."""

    worktree: WorktreeName
    repo: RepoFolder = None
    since: OldSide = None
    until: NewSide = None


class MarkViewed(Operation[Review], operation="review.mark", access="write"):
    """Mark a file as viewed, until it changes again."""

    worktree: WorktreeName
    path: FilePath
    viewed: Annotated[bool, "Whether it has been viewed"] = True
    version: Annotated[str | None, "The file's `version` in the diff that you saw", Flag(None)] = (
        None
    )
    repo: RepoFolder = None


class FinishReview(Operation[Review], operation="review.finish", access="write"):
    """Remember the files as they are, so that `diff --since review` shows only what is new."""

    worktree: WorktreeName
    repo: RepoFolder = None
