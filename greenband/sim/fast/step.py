"""The kernel: time passing in a range of worlds."""

from greenband.jit import inlined, kernel
from greenband.sim.fast.changing import change_lanes
from greenband.sim.fast.insertion import insert_vehicles
from greenband.sim.fast.lights import run_programs
from greenband.sim.fast.moving import move_vehicles
from greenband.sim.fast.planning import plan_speeds
from greenband.sim.fast.routing import measure_edges
from greenband.sim.fast.types import Data, Model, Table


@kernel
def simulate(
    model: Model,
    batch: Data,
    first_world: int,
    end_world: int,
    seconds: int,
    lights: Table,
    controlled: Table,
    accelerations: Table,
) -> None:
    """Run worlds for some seconds, or to their end. `lights` sets the `controlled` signals for as long as it lasts."""
    for index in range(first_world, end_world):
        data = _one_world(batch, index)
        world, commands = data.world[0], accelerations[index]
        for second in range(seconds):
            if world.done:
                break
            if second < lights.shape[1]:
                given = lights[index, second]
                for signal in range(len(controlled)):
                    data.letters[signal] = given[signal] if controlled[signal] else data.letters[signal]
            measure_edges(model, data, round(world.time_s - world.begin_s), world.driving)
            until_s = min(world.time_s + 1, world.end_s) - 0.5 * model.step_s
            while world.time_s < until_s:
                run_programs(data, world, model.step_s)
                awake = plan_speeds(model, data, world, commands)
                change_lanes(model, data, move_vehicles(model, data, world, awake, commands))
                insert_vehicles(model, data, world)
                world.steps += 1
                world.time_s = world.begin_s + world.steps * model.step_s
            world.done = world.time_s >= world.end_s - 0.5 * model.step_s


@inlined
def _one_world(batch: Data, index: int) -> Data:
    return Data(
        batch.world[index],
        batch.vehicles[index],
        batch.driving[index],
        batch.lanes[index],
        batch.edges[index],
        batch.busy[index],
        batch.trips[index],
        batch.backlog[index],
        batch.gates[index],
        batch.letters[index],
        batch.lights[index],
        batch.phase_s[index],
        batch.phase_letters[index],
        batch.yielders[index],
        batch.chosen[index],
    )
