import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

# The audit trail tells what earlier releases did and did not finish.
FINISH_ERASURES = """
INSERT INTO studies_erasure (reader_id, link_digest)
SELECT DISTINCT r.id, coalesce(encode(sha256(convert_to(r.token, 'UTF8')), 'hex'), '')
FROM studies_reader r JOIN studies_auditentry a
    ON a.study_id = r.study_id AND a.action = 'erased' AND a.details ->> 'reader' = r.pseudonym;
UPDATE studies_reader SET token = NULL WHERE id IN (SELECT reader_id FROM studies_erasure);
UPDATE studies_invitation SET opted_out = false WHERE email = '';
"""
MARK_OLD_LINKS = """
UPDATE studies_letter l SET link_changed_at = a.at
FROM studies_job j, studies_reader r, studies_auditentry a
WHERE j.id = l.job_id AND r.id = l.reader_id AND a.study_id = r.study_id AND a.action = 'link reissued'
    AND a.details ->> 'reader' = r.pseudonym AND a.at > coalesce(l.sent_at, j.created_at);
"""
END_OFFERS_OF_FORMER_OWNERS = """
UPDATE studies_offer o SET made_by_id = (
    SELECT u.id FROM studies_auditentry a JOIN auth_user u ON u.email = a.actor
    WHERE a.study_id = o.study_id AND a.action = 'role offered' AND a.details ->> 'colleague' = o.email
    ORDER BY a.id DESC LIMIT 1
);
DELETE FROM studies_offer o WHERE NOT EXISTS (
    SELECT FROM studies_membership m JOIN auth_user u ON u.id = m.user_id
    WHERE m.study_id = o.study_id AND m.user_id = o.made_by_id AND m.role = 'owner' AND u.is_active
);
"""
# PostgreSQL keeps sample values of each column for its planner. Setting a column's type again discards those it has.
KEEP_NO_SAMPLES = """
ALTER TABLE studies_invitation
    ALTER name TYPE varchar(200), ALTER email TYPE varchar(254), ALTER participant TYPE varchar(200);
ALTER TABLE studies_invitation
    ALTER name SET STATISTICS 0, ALTER email SET STATISTICS 0, ALTER participant SET STATISTICS 0;
"""


class Migration(migrations.Migration):

    dependencies = [
        ('studies', '0003_uploads_and_tokens'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('reader', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='erasure', serialize=False, to='studies.reader')),
                ('link_digest', models.CharField(blank=True, db_index=True, max_length=64)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name='letter',
            name='one_letter_an_occasion',
        ),
        migrations.AddField(
            model_name='letter',
            name='address_changed_at',
            field=models.DateTimeField(help_text='When the reader got another address than this.', null=True),
        ),
        migrations.AddField(
            model_name='letter',
            name='link_changed_at',
            field=models.DateTimeField(help_text='When the reader got another link than this.', null=True),
        ),
        migrations.AddField(
            model_name='offer',
            name='made_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='offers_made', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='letter',
            name='reader',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='letters', to='studies.reader'),
        ),
        migrations.AddConstraint(
            model_name='letter',
            constraint=models.UniqueConstraint(models.F('reader'), models.F('kind'), models.F('occasion'), condition=models.Q(('address_changed_at', None), ('link_changed_at', None)), name='one_letter_an_occasion'),
        ),
        migrations.RunSQL(KEEP_NO_SAMPLES, migrations.RunSQL.noop),
        migrations.RunSQL(
            [FINISH_ERASURES, MARK_OLD_LINKS, END_OFFERS_OF_FORMER_OWNERS, "SET CONSTRAINTS ALL IMMEDIATE"],
            migrations.RunSQL.noop,
        ),
    ]
