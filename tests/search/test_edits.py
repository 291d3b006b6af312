"""Edits of a long file, whose text is revised in place."""

import os

from tests.search.library import write
from tests.support.hub import fresh


def chapters(word, count=30):
    body = "Nothing of note happens here. " * 20
    return [f"# Chapter {n}\n{word}x{n}\n\n| Item | Sum |\n|---|---|\n| a | {n} |\n\n{body}\n\n" for n in range(count)]


def stored(library, name):
    """All that is kept of a file's text, without its ids."""
    [row] = library.sql(
        """SELECT to_jsonb(contents) - '{id,sha256,revision}'::text[] AS content,
               (SELECT jsonb_agg(to_jsonb(p) - '{content_id,revision}'::text[] ORDER BY number)
                FROM passages AS p WHERE content_id = contents.id) AS passages,
               (SELECT jsonb_agg(to_jsonb(t) - 'content_id' ORDER BY start)
                FROM table_spans AS t WHERE content_id = contents.id) AS tables
           FROM files JOIN contents ON contents.id = content_id WHERE path = %s""",
        name,
    )
    return row | {"content": row["content"] | {"type": None}}


def test_only_changed_passages_are_published_and_the_rest_take_the_new_date(library, folder):
    word, added = fresh(), fresh()
    write(folder, {"book.md": "".join(chapters(word))})
    os.utime(folder / "book.md", (10**9, 10**9))
    library.index()
    assert library.names(f"{word}x3", folder, modified_after="2020-01-01") == []
    upload = library.last_upload()
    library.index(folder, {"book.md": "".join(chapters(word)) + f"{added}\n"})
    assert library.published_since(upload) == 1
    assert library.names(added, folder) == ["book.md"]
    assert library.names(f"{word}x3", folder, modified_after="2020-01-01") == ["book.md"]


def test_a_revised_text_is_what_a_first_reading_gives_and_copies_keep_theirs(library, folder):
    word, added = fresh(), fresh()
    first = chapters(word)
    second = [*first[:4], first[4].replace(f"{word}x4", f"{added} and then some"), *first[5:25]]
    library.index(folder, {"alone.md": "".join(first), "twin.md": "".join(first[1:]), "kept.md": "".join(first[1:])})
    upload = library.last_upload()
    library.index(folder, {"alone.md": "".join(second)})
    assert library.published_since(upload) <= 2
    library.index(folder, {"twin.md": "".join(first[1:28]), "anew.markdown": "".join(second)})
    assert stored(library, f"{folder.name}/alone.md") == stored(library, f"{folder.name}/anew.markdown")
    assert sorted(library.names(f'"{added}"', folder)) == ["alone.md", "anew.markdown"]
    assert sorted(library.names(f'"{word}x4"', folder)) == ["kept.md", "twin.md"]
    assert library.names(f'"{word}x29"', folder) == ["kept.md"]
