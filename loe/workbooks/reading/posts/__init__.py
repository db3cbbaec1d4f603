"""Orders as a player posts them on a forum or in a chat."""

from loe.workbooks.reading.posts.opening import PostedText, open_post
from loe.workbooks.reading.posts.orders import read_post

__all__ = ["PostedText", "open_post", "read_post"]
