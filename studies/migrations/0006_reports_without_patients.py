from django.apps.registry import Apps
from django.db import migrations, models


def report_again(apps: Apps, schema_editor: object) -> None:
    """The stored reports hold paths and every column. They stay, and each closed study gets a new one."""
    Study, Job, Report = (apps.get_model("studies", name) for name in ("Study", "Job", "Report"))
    for study in Study.objects.filter(state="closed", disposable=False, reports__isnull=False).distinct():
        Report.objects.create(study=study, job=Job.objects.create(kind="report", study=study), interim=False)


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0005_completion_and_published_versions"),
    ]

    operations = [
        migrations.AddField(
            model_name="report",
            name="chosen_columns",
            field=models.JSONField(
                help_text="The case columns that were chosen for its files. Null where they hold every column.",
                null=True,
            ),
        ),
        migrations.RunPython(report_again, migrations.RunPython.noop),
    ]
