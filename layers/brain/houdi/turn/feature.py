"""What the turn and the layers under it add, declared as any feature is."""

from pathlib import Path

from houdi.actions import listing
from houdi.actions.domain import SYSTEM, Domain
from houdi.actions.feature import Backup, Feature
from houdi.base.settings import FileSettings, PolicySettings, TurnSettings
from houdi.chats import state
from houdi.chats.events import Message, Notice
from houdi.chats.in_view import InView
from houdi.chats.jobs import JobCheck, JobPrinted
from houdi.memory import keeping, summaries
from houdi.memory.settings import MemorySettings
from houdi.models.audio import AudioSettings
from houdi.models.budget import BudgetSettings
from houdi.models.providers import ModelSettings
from houdi.policy.asking import ASKING
from houdi.roster.people import PeopleSettings
from houdi.router.learning import jobs, labels
from houdi.router.learning.settings import LearningSettings
from houdi.router.questions import OpenQuestion
from houdi.router.settings import RouterSettings
from houdi.turn import advance, dispatch, eco, scene
from houdi.turn.actions import approvals, control, conversation, help
from houdi_common.settings import InstallSettings

_HOUDI = Domain(
    SYSTEM,
    "Houdi",
    words=r"houdi|bot\b|token|presupuesto|gast|version|equipos|runner|modo\b|aprob",
    corpus=Path(__file__).with_name("corpus.txt"),
    answered_from_the_prompt=True,
)
FEATURE = Feature(
    name="turn",
    actions=[*approvals.ACTIONS, *control.ACTIONS, *conversation.ACTIONS, *help.ACTIONS],
    domains=[_HOUDI],
    events={
        Message: advance.begin,
        Notice: advance.notice,
        state.Resume: advance.resume,
        state.JobEnded: advance.job_ended,
        state.ApprovalAnswer: advance.decided,
        state.ApprovalExpired: advance.approval_expired,
        state.Voided: advance.voided,
        JobCheck: dispatch.check,
        JobPrinted: dispatch.printed,
        keeping.Seal: keeping.seal,
        summaries.Summarise: summaries.summarise,
        jobs.Improve: jobs.improve,
        jobs.Improved: jobs.improved,
        jobs.Mine: jobs.mine,
        jobs.GuardCanary: jobs.guard_canary,
    },
    settings=[
        InstallSettings,
        TurnSettings,
        PolicySettings,
        FileSettings,
        PeopleSettings,
        MemorySettings,
        RouterSettings,
        LearningSettings,
        AudioSettings,
        BudgetSettings,
        ModelSettings,
        eco.EcoSettings,
    ],
    forget=[labels.forget],
    quoting_slots=[OpenQuestion, listing.Listing, listing.Focus, InView],
    backup=Backup(skip_partitions=["turn#", "jobs#", "feed#", ASKING], skip_events=[JobCheck]),
    on_turn_end=[labels.record, keeping.archive_turn, scene.turn_ended],
)
