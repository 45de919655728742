"""What the tasks feature adds."""

from pathlib import Path

from houdi.actions.claim import NEAR, STATE, Claim, did, is_done
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip, When
from houdi.actions.listing import Focus
from houdi.features.tasks import adding, again, answering, choosing, deleting, editing, firing, listing, tasks, timezone
from houdi.roster.people import Role

_PLAN = r"\b(?:recordatorios?|tareas?|alarmas?|avisos?|rutinas?|chequeos?|revisión|monitoreo)\b"
_WHEN = r"\b(?:mañana|a las? \d|cada|todos los|todas las|en \d+ (?:min|hora|día)|el (?:lunes|martes|miércoles|jueves|viernes|sábado|domingo|\d))"  # noqa: E501
_DONE = r"^\W*(?:listo|hecho|perfecto|dale|de acuerdo|entendido)\b"
_SCHEDULED = Claim(
    (
        did("agend"),
        did("program|cre|configur|activ") + r"(?: \w+){0,2} " + _PLAN,
        did("program") + NEAR + _WHEN,
        r"\b(?:lo|la|ya) " + did("program"),
        rf"^\W*(?:\w+\W+){{0,3}}{_PLAN}{STATE} " + is_done("program|cre|agend|configur") + r"(?: para| a las|\W*$)",
        r"^\W*(?:\w+\W+)?(?:ya )?(?:quedó|está) " + is_done("program|agend"),
        r"\bte (?:lo |la )?(?:recordaré|avisaré|voy a (?:recordar|avisar))\b" + NEAR + _WHEN,
        _DONE + NEAR + r"\b(?:te (?:lo |la )?(?:recuerdo|aviso)|revisaré|voy a revisar)" + NEAR + _WHEN,
    ),
    ("schedule",),
    "no quedó programado nada. Puedes verlo con `/task list`",
)
_SCHEDULE = Domain(
    "schedule",
    "Recordatorios y tareas",
    words=r"recordatorio|tareas|la tarea|agenda|pendiente|alarmas|(?:una|mi) alarma|avis|vigil|monitor"
    r"|rutina|zona horaria|huso|despert|despiert|recuerdame|recordame|recordarme|acuerdame"
    r"|me recuerdes|calendario|eventos?\b|a que hora|(?:que|algo) tengo|tengo algo|no me (?:olvide"
    r"|dejes)",
    corpus=Path(__file__).with_name("corpus.txt"),
    hint="recordatorios",
    claims=[_SCHEDULED],
)
FEATURE = Feature(
    name="tasks",
    tips=[Tip("Recordatorios", "recuérdame mañana a las 9 llamar al banco", Role.GUEST)],
    actions=[
        *adding.ACTIONS,
        *again.ACTIONS,
        *answering.ACTIONS,
        *deleting.ACTIONS,
        *editing.ACTIONS,
        *listing.ACTIONS,
        *timezone.ACTIONS,
    ],
    domains=[_SCHEDULE],
    events={
        tasks.TaskDue: firing.fall_due,
        firing.TaskRan: firing.count_failures,
        deleting.DeleteTasks: deleting.delete_some,
    },
    lists={tasks.KIND: ["schedule"]},
    forget=[answering.forget_delivered],
    mentions=[deleting.mentions],
    briefing=[listing.briefing],
    prefetch=[tasks.COUNT],
    on_turn_end=[When(choosing.clear_focus, slot=Focus.NAME), When(firing.report_run, slot=firing.Runs.NAME)],
)
