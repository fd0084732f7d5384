from django.apps.registry import Apps
from django.db import migrations, models


def prepare_drafts_again(apps: Apps, schema_editor: object) -> None:
    """A study that is not launched forgets its prepared media. Its files stay, and the worker prepares them again."""
    drafts = apps.get_model("studies", "Draft").objects.filter(study__state="draft").exclude(media={})
    for study_id in list(drafts.values_list("study_id", flat=True)):
        apps.get_model("studies", "Job").objects.create(kind="prepare", study_id=study_id)
    drafts.update(media={})


class Migration(migrations.Migration):
    dependencies = [("studies", "0010_washout_after")]

    operations = [
        migrations.AlterField("medium", "digest", models.CharField(max_length=72, primary_key=True, serialize=False)),
        migrations.RunPython(prepare_drafts_again, migrations.RunPython.noop),
    ]
