from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('studies', '0009_withheld_words'),
    ]

    operations = [
        migrations.RenameField(model_name='plannedstep', old_name='waits_for', new_name='washout_after'),
    ]
