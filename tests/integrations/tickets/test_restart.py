"""What the next engine makes of links that an earlier one left half done."""

import json
import sqlite3

import jupyter_orca as orca


def test_a_link_finds_its_work_or_goes(forges, home, repo):
    made = orca.worktrees.create(forges.linear.add_issue("One").url)
    orca.shutdown()
    with sqlite3.connect(home / "state.sqlite") as database:
        link = json.loads(database.execute("SELECT record FROM links").fetchone()[0]) | {"work": ""}
        database.execute("DELETE FROM links")
        for each in (link | {"id": "never made", "asked": "another"}, link):
            database.execute("INSERT INTO links VALUES (?, ?)", (each["id"], json.dumps(each)))
    database.close()
    assert [(each.id, each.work) for each in orca.tickets.links()] == [(link["id"], made.id)]
