from houdi.features.machines import readings
from houdi_common.work.facts import Disk, Facts, Load, Memory

GB = 10**9


def test_facts_are_put_in_words():
    facts = Facts(
        disks=[
            Disk(mount="/w", total=100 * GB, free=5 * GB, percent=95),
            Disk(mount="/mnt/mis datos", total=2 * GB, free=GB, percent=50),
        ],
        memory=Memory(total=8 * GB, available=2 * GB, swap=0, swap_used=0),
        load=Load(averages=(0.1, 0.2, 0.3), cores=4),
        uptime=12 * 86_400 + 3 * 3600 + 240,
    )
    assert readings.overview(facts).split("\n\n") == [
        "El equipo lleva **12 d 3 h** encendido.",
        "Carga de la CPU: **0,10** en el último minuto, 0,20 en 5 minutos y 0,30 en 15. "
        "Con 4 núcleos, el equipo va holgado.",
        "Memoria RAM: **2 GB** disponibles de 8 GB (75 % en uso).",
        "En el disco del workspace quedan **5 GB** libres de 100 GB (95 % en uso). **Está casi lleno.**",
        "Otros discos:\n- `/mnt/mis datos`: **1 GB** libres de 2 GB (50 % en uso).",
    ]
    assert readings.in_brief(readings.disks(facts)) == "5 GB libres de 100 GB (95 % en uso)"


def test_what_was_not_measured_is_not_guessed_at():
    assert (readings.overview(Facts()), readings.processes("CPU", Facts())) == ("", None)
