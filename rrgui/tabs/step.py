"""Step through: one participant, one decision at a time."""

from dataclasses import replace
from functools import partial
from threading import Lock

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from core.errors import InputError
from core.inputs.attachment import tidy
from core.models.trace import Frame, Trace
from core.outputs.figure import Figure
from core.outputs.report import Report, ReportItem
from core.outputs.table import Table
from core.report.memory import ranked_bars
from core.report.trees import drawing_panel, tree_panel
from core.work import Work
from rrgui.panels.base import SessionView
from rrgui.state.session import Session
from rrgui.views.bars import MemoryBars
from rrgui.views.decision import DecisionView
from rrgui.views.figure import FigureView
from rrgui.views.parse import ParseView
from rrgui.views.segmented import SegmentedText
from rrgui.views.strip import StreamStrip
from rrgui.views.table import TableView
from rrgui.views.transport import Transport
from rrgui.views.tree import TreeView
from rrgui.widgets.layout import box, configured, holding, row, scrolling, split, tabbed

PREPARING = "Getting ready …\n\nThe first time that a model runs, it is compiled, which takes a few seconds."
START = "Press Space to play, or → for one step."
MOST_WORDS = 100  # of a typed sentence


class StepTab(SessionView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.trace: Trace | None = None
        self.frame, self.shown_step = Frame(), 0
        self._asked: tuple = ()
        self._loaded_key: tuple = ()
        self._cursor = Lock()  # frames and tables are made on different threads
        self.tracer, self._framer = session.workers.new("Tracing", patience=0.1), session.workers.new(patience=0.3)
        self.strip, self.bars, self.tree, self.decision = StreamStrip(), MemoryBars(), TreeView(), DecisionView()
        self.table = TableView("Memory", session.workers.new(patience=0.5))
        self.timeline, self.transport = FigureView("The run over time"), Transport()
        self.picture = QStackedWidget()
        self.picture.addWidget(self.bars)
        self.picture.addWidget(self.tree)
        self.parse, self.hierarchy = ParseView(), FigureView("The hierarchy of categories")
        self._merges = -1  # that the hierarchy shows
        self.sentence = configured(
            QLineEdit(clearButtonEnabled=True, maxLength=2000),
            placeholderText="Type a sentence, to see what the learner at this step makes of it",
            accessibleName="A sentence to try",
        )
        drawn = holding(box((self.parse, 1), (self.picture, 1), self.sentence, spacing=2))
        listed = holding(box(row(None, self.table.search), self.table))
        self.text = SegmentedText(session.workers.new(patience=0.3), self._cursor)
        pages: dict[str, QWidget] = {"Memory": drawn, "All of memory": listed, "Segmented text": self.text}
        self.memory = tabbed("Picture or table of memory", pages | {"Categories": self.hierarchy}, below=True)
        self.memory.setTabVisible(self.memory.indexOf(self.hierarchy), False)
        middle = split("step across", {self.memory: 560, scrolling(self.decision, "This decision"): 440})
        whole = split("step down", {middle: 735, self.timeline: 265}, down=True)
        self.setLayout(box(self.strip, (whole, 1), self.transport, margin=6))
        self._listing = QTimer(self, singleShot=True, interval=120)
        self._listing.timeout.connect(self._list_memory)
        self.memory.currentChanged.connect(self._list_memory)
        self.memory.currentChanged.connect(self._show_hierarchy)
        self.transport.moved.connect(self._moved)
        self.sentence.textChanged.connect(self._moved)
        self.sentence.returnPressed.connect(self.sentence.clearFocus)
        self.timeline.scrubbed.connect(lambda time: self.transport.go(self.trace.step_at(time) if self.trace else 0))
        self.tracer.changed.connect(self._tracing_changed)
        self.tracer.lagging.connect(self._fade)
        session.document.opened.connect(self._start_over)
        self._clear(PREPARING)

    def _start_over(self) -> None:
        self.transport.pause()
        self.tracer.abandon()
        self._asked = ()
        self._clear(PREPARING)
        self.sentence.clear()

    def hideEvent(self, _: QHideEvent) -> None:
        self.transport.pause()

    def catch_up(self) -> None:
        watched = self.session.watched
        key = (watched.model.name, watched.key)
        if key != self._asked:
            if key[:1] != self._asked[:1]:
                self.tracer.abandon()
                self._clear(PREPARING)
            self._asked = key
            self.tracer.submit(lambda _: watched.trace(), partial(self._loaded, key), self._refused)

    def _tracing_changed(self) -> None:
        if not self.tracer.busy and self._asked and self._asked != self._loaded_key:
            self._asked = ()
            self._clear("Cancelled. Run (F5) starts again.")

    def _fade(self, late: bool) -> None:
        """A trace that is being replaced is greyed out, if that takes long enough to matter."""
        late = late and self.trace is not None
        for view in (self.strip, self.bars, self.tree, self.parse, self.hierarchy, self.timeline):
            view.fade(late)
        self.memory.setDisabled(late)
        if late:
            self.transport.pause()
            self.decision.show_frame(Frame("Updating …"))

    def _clear(self, message: str) -> None:
        self.trace, self.frame, self._loaded_key = None, Frame(), self._asked
        self._framer.abandon()
        self.transport.load(None)
        self.text.follow(None)
        self.strip.show_stream(None)
        self.picture.setCurrentWidget(self.bars)
        self.picture.show()
        self.parse.hide()
        self.sentence.hide()
        self.hierarchy.show_figure(Figure([]))
        self.memory.setTabText(0, "Memory")
        self.bars.show_bars((), "", message)
        self.decision.show_frame(Frame(""))
        self.timeline.show_figure(Figure([]))
        self.table.show_table(dict)

    def _refused(self, error: InputError) -> None:
        self.transport.pause()
        self._clear(str(error))

    def _loaded(self, key: tuple, trace: Trace) -> None:
        self.trace, self._loaded_key, self.frame = trace, key, Frame()
        self._framer.abandon()
        self.picture.setCurrentWidget(self.bars if trace.quantity else self.tree)
        self.memory.setTabText(0, "Memory" if trace.quantity else "Tree")
        for page, applies in (self.text, self.text.applies(trace)), (self.hierarchy, "merge" in trace.landmarks):
            if self.memory.currentWidget() is page and not applies:
                self.memory.setCurrentIndex(0)
            self.memory.setTabVisible(self.memory.indexOf(page), applies)
        self.strip.show_stream(trace.stream, trace.marked, trace.hidden_borders)
        self.sentence.setVisible(trace.takes_sentences)
        self._merges = -1
        self.timeline.show_figure(trace.timeline)
        self.transport.load(trace)
        self.shown_step = self.transport.step

    def _moved(self) -> None:
        if trace := self.trace:
            words = tidy(self.sentence.text()).split()[:MOST_WORDS] if trace.takes_sentences else []
            self._framer.submit(partial(self._make_frame, trace, self.transport.step, words), self._show)

    def _make_frame(self, trace: Trace, step: int, words: list[str], _: Work) -> tuple[Trace, int, Frame]:
        """A typed sentence takes the place of the step's own picture and numbers."""
        with self._cursor:
            frame = trace.frame(step)
            if words:
                kept = {key: getattr(frame, key) for key in ("span", "borders", "bars", "grouping")}
                frame = replace(trace.attempt(step, words), **kept)
            return trace, step, frame

    def _show(self, made: tuple[Trace, int, Frame]) -> None:
        trace, step, frame = made
        if trace is not self.trace or (self.tracer.late and self._asked != self._loaded_key):
            return
        self.frame, self.shown_step = frame, step
        self.strip.show_frame(frame)
        self.text.follow(trace, step, frame.span)
        told = step or frame.outcome
        self.decision.show_frame(frame if told else Frame(frame.title, reasons=[self.session.watched.model.summary]))
        self.parse.show_drawings(frame.drawings)
        self.parse.setVisible(bool(frame.drawings))
        self.picture.setVisible(bool(trace.quantity) or not frame.drawings)
        self._show_hierarchy()
        self.timeline.show_cursor(trace.time(step))
        if trace.quantity:
            self.bars.show_bars(frame.bars, trace.quantity, "Memory is empty." if step else START)
        else:
            colours = frame.grouping.colours if frame.grouping else {}
            self.tree.show_choice(frame.choice, trace.stream, colours, "" if told else START)
        if self.memory.currentIndex() == 1 and not self._listing.isActive():
            self._listing.start()

    def _show_hierarchy(self) -> None:
        grouping = self.frame.grouping
        if grouping and self.memory.currentWidget() is self.hierarchy and grouping.merges != self._merges:
            self._merges = grouping.merges
            self.hierarchy.show_figure(grouping.hierarchy())

    def _memory(self, trace: Trace, step: int) -> Table:
        with self._cursor:
            return trace.memory(step)

    def _list_memory(self) -> None:
        if self.trace and self.memory.currentIndex() == 1:
            self.table.show_table(partial(self._memory, self.trace, self.shown_step))

    def showing(self) -> Report:
        trace, frame, watched, found = self.trace, self.frame, self.session.watched, Report()
        if trace and not self.tracer.busy:
            if frame.choice:
                tree = frame.choice.result
                found.figures["tree"] = ReportItem(
                    "Tree", lambda: Figure([tree_panel(tree, lambda at: trace.stream.text(at, at + 1))])
                )
            elif frame.drawings:
                panels = [replace(drawing_panel(drawing), title=drawing.title) for drawing in frame.drawings]
                found.figures["tree"] = ReportItem("Tree", lambda: Figure(panels, len(panels)))
            if frame.grouping:
                found.figures["hierarchy"] = ReportItem("The hierarchy of categories", frame.grouping.hierarchy)
            if frame.bars:
                found.figures["memory"] = ReportItem("Memory", partial(ranked_bars, frame.bars, trace.quantity))
            if trace.timeline.panels:
                found.figures["timeline"] = ReportItem("The run over time", lambda: trace.timeline)
            found.tables["memory"] = ReportItem("Memory at this step", partial(self._memory, trace, self.shown_step))
            found.tables["steps"] = ReportItem("Every step", lambda: watched.trace().log())
        return found
