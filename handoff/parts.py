"""Puts the plugin's parts together, for its commands, routes and listeners to share."""

from aux_chat import App
from handoff.acks import Acks
from handoff.archiving import Archiving
from handoff.briefing.composer import Composer
from handoff.config import Config
from handoff.drafts import Drafts
from handoff.hand import Hand
from handoff.history.store import Histories
from handoff.memory.archive import Archive
from handoff.planning import Planner
from handoff.state.fingerprints import Fingerprints
from handoff.state.folder import Folder
from handoff.state.journal import Journal
from handoff.state.limits import Limits
from handoff.state.queue import Queue
from handoff.switch import Switch
from handoff.threshold import Threshold


class Parts:
    def __init__(self, app: App) -> None:
        self.app = app
        self.config = config = app.config(Config)
        self.folder = Folder(app.host.home)
        self.journal = Journal(self.folder)
        self.limits = Limits(self.folder, config)
        self.drafts = Drafts()
        self.queue = Queue(self.folder, self.journal)
        self.archive = Archive(config, self.folder, app.host.home)
        self.archiving = Archiving(config, self.journal, self.archive)
        self.histories = Histories(app)
        self.composer = Composer(app, config, self.histories)
        self.planner = Planner(app, config, self.archive, self.histories, self.composer)
        self.switch = Switch(
            app,
            self.planner,
            self.journal,
            self.limits,
            Fingerprints(self.folder),
            self.drafts,
            self.queue,
            self.archiving,
        )
        self.acks = Acks(app, self.journal, self.queue, self.switch)
        self.threshold = Threshold(app.host, config, self.planner, self.limits, self.switch)
        self.hand = Hand(app.host, config, self.folder, self.threshold, self.switch)
