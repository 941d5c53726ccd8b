"""Side chats: temporary sessions that know what their parent knows, and vanish when closed."""

from functools import partial

from aux_chat import App, hookimpl
from aux_chat.sessions.chats import Chats
from aux_chat.sessions.closing import Closing
from aux_chat.sessions.config import Config
from aux_chat.sessions.opening import Opening
from aux_chat.sessions.recovery import Recovery
from aux_chat.sessions.turns import Turns


@hookimpl
def setup(app: App) -> None:
    chats = Chats(app, app.config(Config))
    opening, closing = Opening(chats), Closing(chats)
    command = partial(app.command, internal=True, outlives_session=True)
    command("aux-init", opening.init, "makes this blank session a side chat")
    command("aux-end", closing.end, "deletes this side chat")
    command("aux-keep", closing.keep, "makes this side chat an ordinary session")
    app.listen(chats)
    app.listen(Recovery(chats))
    app.listen(Turns(chats), claimed_only=True)
