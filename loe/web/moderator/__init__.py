"""The moderator's pages, by subject: the month, events, imports, the books and the links."""

from fastapi import APIRouter

from loe.web.moderator import books, events, imports, links, month

router = APIRouter()
for _subject in (month, events, imports, books, links):
    router.include_router(_subject.router, prefix="/m/{secret}")
