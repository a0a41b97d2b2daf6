"""A GATv2 net over the road graph, with a head that halts the route and a head that extends it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, logsigmoid

from greenband.envs.transit.site import PATH_FEATURES, ROAD_FEATURES, ROUTE_FEATURES, STOP_FEATURES

_BARRED = -1e9
_HEAD_WIDTH = 32


class GraphAttention(nn.Module):
    """One GATv2 layer (Brody, Alon and Yahav, 2022) with edge features, as a residual."""

    head_of: Tensor  # [channel, head] 1 where the channel is that head's

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.ends = nn.Linear(width, 2 * width)
        self.road = nn.Linear(ROAD_FEATURES, width, bias=False)
        self.attention = nn.Parameter(torch.randn(width) * (heads / width) ** 0.5)
        self.register_buffer("head_of", torch.eye(heads).repeat_interleave(width // heads, 0), persistent=False)

    def forward(self, stops: Tensor, neighbours: Tensor, roads: Tensor) -> Tensor:
        """stops [stop, width]; neighbours [neighbour, stop], indices into them; roads [neighbour, stop, feature]."""
        own, sent = self.ends(self.norm(stops)).chunk(2, -1)
        messages = sent.index_select(0, neighbours.flatten()).view(*neighbours.shape, -1) + self.road(roads)
        scores = leaky_relu(own + messages, 0.2) @ (self.attention[:, None] * self.head_of)
        return stops + ((scores.softmax(0) @ self.head_of.T) * messages).sum(0).relu()


class RoutePolicy(nn.Module):
    """The two heads take turns: halt or go on, and then by which path. One action holds both choices."""

    def __init__(self, layers: int, heads: int, width: int) -> None:
        super().__init__()
        self.stop_input = nn.Linear(STOP_FEATURES, width)
        self.layers = nn.ModuleList(GraphAttention(width, heads) for _ in range(layers))
        self.stop_output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _HEAD_WIDTH))
        self.context = nn.Linear(_HEAD_WIDTH + ROUTE_FEATURES, 2 * _HEAD_WIDTH)
        self.path = nn.Linear(PATH_FEATURES, _HEAD_WIDTH)
        self.path_weights = nn.Sequential(
            nn.Linear(ROUTE_FEATURES, _HEAD_WIDTH), nn.ReLU(), nn.Linear(_HEAD_WIDTH, PATH_FEATURES + _HEAD_WIDTH)
        )
        halt_inputs = _HEAD_WIDTH + PATH_FEATURES + ROUTE_FEATURES
        self.halt = nn.Sequential(nn.Linear(halt_inputs, _HEAD_WIDTH), nn.ReLU(), nn.Linear(_HEAD_WIDTH, 1))

    def forward(self, observation: dict[str, Tensor]) -> Tensor:
        """Log-probabilities of the actions, [row, action]. Neighbouring rows of one route share their embeddings."""
        stops = observation["stops"]
        new = torch.cat(
            [torch.ones_like(stops[:1, 0, 0], dtype=torch.bool), (stops[1:] != stops[:-1]).flatten(1).any(1)]
        )
        embeddings = self.embed({name: observation[name][new] for name in ("stops", "neighbours", "roads")})
        return self.decide(embeddings.index_select(0, new.cumsum(0) - 1), observation)

    def embed(self, observation: dict[str, Tensor]) -> Tensor:
        """[row, stop, channel], which holds until the route is finished."""
        rows, count, _ = observation["stops"].shape
        firsts = count * torch.arange(rows, device=observation["stops"].device)
        neighbours = (observation["neighbours"].long() + firsts[:, None, None]).flatten(0, 1).T
        roads = observation["roads"].flatten(0, 1).transpose(0, 1).contiguous()
        stops = self.stop_input(observation["stops"].flatten(0, 1))
        for layer in self.layers:
            stops = layer(stops, neighbours, roads)
        return self.stop_output(stops).view(rows, count, -1)

    def decide(self, embeddings: Tensor, observation: dict[str, Tensor]) -> Tensor:
        route, paths, allowed = observation["route"], observation["paths"], observation["action_mask"].bool()
        on_route = (observation["on_route"][:, None] @ embeddings)[:, 0]
        for_paths, for_halting = self.context(torch.cat([on_route, route], -1)).chunk(2, -1)

        # Alpha and the state of the route set the weights, so that one net serves passengers and operators.
        hidden = (
            (self.path(paths).unflatten(1, (2, -1)) + (embeddings + for_paths[:, None])[:, None]).relu().flatten(1, 2)
        )
        direct, learned = self.path_weights(route)[:, :, None].split([PATH_FEATURES, _HEAD_WIDTH], 1)
        extensions = (
            (paths @ direct + 0.25 * (hidden @ learned))[..., 0].masked_fill(~allowed[:, :-1], _BARRED).log_softmax(-1)
        )

        on_offer = (extensions.exp().detach()[:, None] @ paths)[:, 0]
        halting = self.halt(torch.cat([for_halting.relu(), on_offer, route], -1)).masked_fill(~allowed[:, -1:], _BARRED)
        return torch.cat([logsigmoid(-halting) + extensions, logsigmoid(halting)], -1)
