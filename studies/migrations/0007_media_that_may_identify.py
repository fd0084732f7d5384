from django.apps.registry import Apps
from django.db import migrations

# Until now, only these words of a warning told that a file declares burned-in text or a face.
DECLARED = (" declares burned-in text", " declares features by which the patient could be recognised")


def declares(warnings: list[str]) -> bool:
    return any(words in warning for warning in warnings for words in DECLARED)


def mark_media(apps: Apps, schema_editor: object) -> None:
    for medium in apps.get_model("studies", "Medium").objects.exclude(warnings=[]).iterator():
        if declares(medium.warnings):
            medium.manifest["may_identify"] = True
            medium.save(update_fields=["manifest"])
    for draft in apps.get_model("studies", "Draft").objects.only("media").iterator(chunk_size=1):
        flagged = [one for one in draft.media.values() if one["manifest"] and declares(one["warnings"])]
        for prepared in flagged:
            prepared["manifest"]["may_identify"] = True
        if flagged:
            draft.save(update_fields=["media"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_reports_without_patients")]

    operations = [migrations.RunPython(mark_media, migrations.RunPython.noop)]
