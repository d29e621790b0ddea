"""The designer's form for one scenario: what it offers, why not, and what comes of each choice."""

from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.forms import Act, Section
from raamsim.models.common.network import Network
from raamsim.models.common.stage_form import StageForm, recipe_section
from raamsim.scenario.designs import plan_of, with_plan
from raamsim.scenario.schema import Scenario


class Designing:
    """`network` is the scenario's own, which knows the split."""

    def __init__(self, scenario: Scenario, network: Network) -> None:
        self.scenario, self._kind = scenario, scenario.kind
        self.plan = plan_of(scenario).replace(held_out=network.dataset.held_out)
        # A hand-written file, or a later edit of the data, may break a rule. That must not lock the form.
        self.flaw = self._flaw_of(self.plan)

    def sections(self) -> list[Section]:
        stages = StageForm(self.plan, self._kind, self.scenario.recipe).section()
        return [*self._kind.rules.sections(self.plan), stages, recipe_section(self.plan, self._kind)]

    def obstacle(self, act: Act) -> str:
        """Why an edit can't be offered, or "" if it can."""
        try:
            plan = self._checked(act)
            if plan.network != self.plan.network:
                with_plan(self.scenario, plan)
        except UserError as error:
            return str(error)
        return ""

    def result(self, act: Act) -> Scenario:
        return with_plan(self.scenario, self._checked(act))

    def _checked(self, act: Act) -> Plan:
        with explain():
            plan = act()
        flaw = self._flaw_of(plan)
        if flaw and flaw != self.flaw:
            raise UserError(flaw)
        return plan

    def _flaw_of(self, plan: Plan) -> str:
        try:
            self._kind.rules.check(plan)
        except UserError as error:
            return str(error)
        return ""
