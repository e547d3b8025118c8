//! What each tool destroys, and by which words. `pattern.rs` explains the patterns, between which there is a `;`.

use super::Loss;

/// The first rule that matches counts. One with no loss is an exception to those after it.
type Rules = &'static [(Option<Loss>, &'static str)];

macro_rules! tools {
    (@loss Nothing) => { None };
    (@loss $loss:ident) => { Some(Loss::$loss) };
    ($($($program:literal)|+ => $($loss:ident $patterns:literal),+;)*) => {
        pub(super) fn rules(program: &str) -> Option<Rules> {
            Some(match program {
                $($($program)|+ => &[$((tools!(@loss $loss), $patterns)),+],)*
                _ => return None,
            })
        }
    };
}

tools! {
    // Frameworks, and tools for migrations
    "prisma" => Database "migrate reset; db push --force-reset|--accept-data-loss";
    "drizzle-kit" => Database "push --force";
    "sequelize" | "sequelize-cli" => Database "db:drop|db:migrate:undo:all";
    "typeorm" | "typeorm-ts-node-commonjs" | "typeorm-ts-node-esm" => Database "schema:drop";
    "mikro-orm" => Database "migration:fresh; schema:drop|schema:fresh --run|-r";
    "knex" => Database "migrate:rollback --all";
    "ace" => Database "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate";
    "rails" | "rake" => Database "... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset;
        ... db:schema:load|db:structure:load|db:setup|db:truncate_all|db:seed:replant";
    "manage.py" | "django-admin" | "django" => Database "flush|reset_db|reset_schema; migrate * zero !--fake|--plan";
    "alembic" => Database "downgrade base !--sql";
    "flask" => Database "db downgrade base !--sql";
    "artisan" => Database "migrate:fresh|migrate:reset|migrate:refresh|db:wipe";
    "console" => Nothing "--env=test|-e=test", Database "doctrine:database:drop|d:d:d|doctrine:schema:drop --force|-f;
        doctrine:fixtures:load !--append";
    "wp" => Database "db reset|drop|clean; site empty";
    "drush" => Database "sql-drop|sql:drop|site-install|site:install|si";
    "mix" => Database "ecto.drop|ecto.reset|ash.reset; do ... ecto.drop*|ecto.reset*; ecto.rollback --all";
    "dotnet" => Database "ef database drop; ef database update 0";
    "dotnet-ef" => Database "database drop; database update 0";
    "flyway" => Database "... clean";
    "liquibase" => Database "drop-all|dropAll";
    "mvn" | "mvnw" => Database "... flyway:clean|liquibase:dropAll";
    "gradle" | "gradlew" => Database "... flywayClean|*:flywayClean|dropAll";
    "diesel" => Database "database reset|drop; migration revert|redo --all|-a";
    "sqlx" => Database "database|db reset|drop";
    "sea-orm-cli" => Database "migrate fresh|refresh|reset";
    "cargo" => Database "sqlx database|db reset|drop";
    "goose" => Database "... reset; ... down-to 0";
    "migrate" => Database "drop; down -all";
    "dbmate" => Database "drop";
    "atlas" => Database "schema clean", Infrastructure "clusters|cluster|projects delete";

    // Databases' own tools. `sql.rs` reads what their clients are told.
    "dropdb" => Rows "*";
    "mysqladmin" | "mariadb-admin" => Rows "drop";
    "redis-cli" | "valkey-cli" => Rows "flushall|FLUSHALL|flushdb|FLUSHDB|FlushAll|FlushDB;
        <flushall; <FLUSHALL; <flushdb; <FLUSHDB";
    "pg_restore" => Database "--clean|-c !--list|-l";
    "mongorestore" => Database "--drop";

    // Containers
    "docker" | "podman" | "nerdctl" => Volumes "volume rm|remove|prune; system prune --volumes; system reset;
        compose down|rm --volumes|--volume|-v";
    "docker-compose" | "podman-compose" | "sail" => Volumes "down|rm --volumes|--volume|-v";
    "colima" | "minikube" => Volumes "delete";

    // Infrastructure as code. A plan that was saved to a file can be read before it is applied.
    "terraform" | "tofu" | "terragrunt" => Nothing "run-all|run plan",
        Infrastructure "destroy|destroy-all; apply -destroy; apply -auto-approve; apply <y; apply --non-interactive;
        run-all|run destroy|apply; state rm; workspace delete -force";
    "pulumi" => Infrastructure "destroy|down; up|update --yes|-y|--skip-preview|-f; stack rm; state delete";
    "cdk" | "aws-cdk" => Infrastructure "destroy; deploy --require-approval=never";
    "cdktf" => Infrastructure "destroy; deploy|apply --auto-approve";
    "serverless" | "sls" | "sst" => Infrastructure "remove";
    "sam" | "amplify" | "eksctl" | "kops" => Infrastructure "delete";
    "azd" => Infrastructure "down";
    "kubectl" | "oc" => Nothing "delete pod|pods|po|job|jobs|pod/*|pods/*|po/*|job/*|jobs/* !--all|-A|--all-namespaces",
        Infrastructure "delete|delete-project; apply --prune; replace --force";
    "helm" => Infrastructure "uninstall|delete|del|un";
    "helmfile" => Infrastructure "destroy|delete";

    // Clouds and hosts
    "aws" => Nothing "sqs delete-message|delete-message-batch; * delete-tags",
        Repository "codecommit delete-repository",
        Infrastructure "* delete-*|terminate-*|batch-delete-*|schedule-key-deletion|purge-queue;
        s3 rb|rm; s3 sync --delete";
    "gcloud" => Nothing "config|topic|components",
        Infrastructure "... delete|destroy; storage rm; storage rsync --delete-unmatched-destination-objects";
    "gsutil" => Infrastructure "rm|rb; rsync -d";
    "bq" => Infrastructure "rm";
    "az" => Nothing "config|extension|find", Repository "repos delete",
        Infrastructure "... delete|delete-batch|purge; deployment --mode=complete";
    "doctl" | "hcloud" | "linode-cli" | "scw" | "oci" | "neonctl" | "neon" | "pscale" => Nothing "auth|context|config",
        Infrastructure "... delete|rm|terminate|destroy";
    "heroku" => Database "pg:reset", Infrastructure "destroy|apps:destroy|apps:delete|addons:destroy|addons:remove";
    "fly" | "flyctl" => Infrastructure "destroy; * destroy; apps|volumes|volume|vol delete|rm|remove";
    "vercel" => Infrastructure "remove|rm; project|projects|domains rm|remove";
    "netlify" | "netlify-cli" | "ntl" => Infrastructure "sites:delete";
    "railway" => Infrastructure "delete|down; volume|environment|project|service delete";
    "wrangler" => Infrastructure "delete; d1|kv:namespace|queues|vectorize delete; r2 bucket delete;
        kv namespace delete; pages project delete";
    "firebase" | "firebase-tools" => Infrastructure "firestore:delete|firestore:databases:delete|database:remove;
        functions:delete|hosting:sites:delete";
    "supabase" => Database "db reset", Volumes "stop --no-backup", Infrastructure "projects|branches delete";
    "turso" => Infrastructure "db|group destroy";

    // Forges, and git
    "gh" => Repository "repo delete; api repos/*/*|https://*/repos/*/* --method=delete|-X=delete";
    "glab" => Repository "repo|project delete; api projects/* --method=delete|-X=delete";
    "tea" => Repository "repos|repo delete|rm";
    "curl" => Repository "... https://api.github.com/repos/*/*|https://*/api/v4/projects/* -X=delete|--request=delete;
        https://api.github.com/repos/*/*|https://*/api/v4/projects/* -X=delete|--request=delete";
    "git" => History "filter-repo !--analyze|--version; filter-branch; lfs migrate import|export !--no-rewrite";
    "git-filter-repo" | "git_filter_repo" => History "!--analyze|--version";
    "bfg" => History "--delete-files|-D|--delete-folders|--replace-text|-rt|--strip-blobs-bigger-than|-b;
        --strip-biggest-blobs|-B";
}
