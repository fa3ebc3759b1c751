"""The models of a space, and which of them are at risk."""

from lineal.governance.models.finding import every_model
from lineal.governance.models.inflow import Inflow
from lineal.governance.models.inputs import inputs_of
from lineal.governance.models.records import Models, ModelSummary
from lineal.governance.models.risks import Faults, lingering
from lineal.governance.models.versions import trainings_of
from lineal.model.datasets import Dataset
from lineal.store.snapshot import Snapshot


class Study:
    """One version of a model, with what flowed into it `then` and what does `now`."""

    def __init__(self, snapshot: Snapshot, model: Dataset, version: str | None = None) -> None:
        self.model = model
        self.trainings = trainings_of(snapshot, model)
        self.training = self.trainings.chosen(model.name, version)
        self.inputs = inputs_of(snapshot, model, self.training)
        self.now = Inflow(snapshot, model, self.inputs, then=False)
        is_same = self.inputs.revision == snapshot.revision
        self.then = self.now if is_same else Inflow(snapshot, model, self.inputs, then=True)

    def note(self, name: str) -> str | None:
        return str(self.model.attributes.get(name) or "") or None


def models(snapshot: Snapshot, *, at_risk: bool = False) -> Models:
    """The models with their versions, feature sets and personal data, and the faults above them.

    With `at_risk`, only those with a fault upstream of their newest version's features.
    """
    studies = [Study(snapshot, model) for model in every_model(snapshot)]
    faults = Faults(snapshot, {key for each in studies for key in each.now.datasets})
    found = [_summary(each, faults) for each in studies]
    found.sort(key=lambda each: not each.risks)
    return Models([each for each in found if each.risks or not at_risk])


def _summary(study: Study, faults: Faults) -> ModelSummary:
    model, versions = study.model, study.trainings.versions
    past = lingering(faults.at_training(study.then, study.training))
    return ModelSummary(
        *(model.name, model.key.uuid, list(model.owners), study.note("risk_class")),
        *(study.trainings.records, len(versions), study.then.feature_sets),
        *(study.then.personal_data(), faults.risks(study.now, versions) + past),
    )
