"""The forces of OpenMM's OpenCL platform, beside those of its CPU platform."""

import itertools

import numpy as np
import openmm

from job import reals
from task import Task

SIDE, SPACING_NM = 14, 0.36


def forces(interaction: openmm.Force) -> Task:
    """Of particles near the points of a periodic lattice."""
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * SIDE * SPACING_NM)
    for _ in range(SIDE**3):
        system.addParticle(40)
    system.addForce(interaction)
    positions = (np.indices([SIDE] * 3).reshape(3, -1).T + reals(SIDE**3, 3, high=0.2)) * SPACING_NM
    contexts: dict[str, openmm.Context] = {}

    def on_platform(name: str) -> np.ndarray:
        if name not in contexts:
            contexts[name] = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatform(name))
            contexts[name].setPositions(positions)
        return np.asarray(contexts[name].getState(forces=True).getForces(asNumpy=True))

    return Task(lambda: on_platform("OpenCL"), lambda: on_platform("CPU"), 1e-3)


def ions(method: int, charge: float) -> Task:
    interaction = openmm.NonbondedForce()
    interaction.setNonbondedMethod(method)
    for place in itertools.product(range(SIDE), repeat=3):
        interaction.addParticle(charge * (-1) ** sum(place), 0.34, 1)
    return forces(interaction)


def argon() -> Task:
    return ions(openmm.NonbondedForce.CutoffPeriodic, 0)


def molten_salt() -> Task:
    return ions(openmm.NonbondedForce.PME, 1)


def morse_metal() -> Task:
    interaction = openmm.CustomNonbondedForce("30 * (1 - exp(-14 * (r - 0.36)))^2")
    interaction.setNonbondedMethod(openmm.CustomNonbondedForce.CutoffPeriodic)
    for _ in range(SIDE**3):
        interaction.addParticle([])
    return forces(interaction)


TASKS = [argon, molten_salt, morse_metal]
