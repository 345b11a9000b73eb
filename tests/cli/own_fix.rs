//! The second tier: a walk to a fixed point on real code, against the linter's own `--fix`. The code is
//! that of the tools that are installed for this tier, and the only gate is `true`.

use std::collections::BTreeSet;

use crate::sandbox::Sandbox;

/// Fixes the code both ways. `problems` lists the syntax errors and
/// undefined names in the current folder, one to a line.
fn assert_no_worse(repo: &Sandbox, lint: &str, own_fix: &str, flags: &[&str], problems: &str) {
    repo.commit_all();
    repo.sh(&format!(
        "git tag start; git clone -q . ../own; cd ../own; {own_fix} >/dev/null || [ $? = 1 ]"
    ));
    let walk = ["walk", "--from", lint, "--yes", "--test", "true", "--rounds", "40"];
    let walk = [&walk, flags, &["--strategy", "batch", "--group", "file"]].concat();
    let lands_nothing = |_| {
        let commits = repo.commits();
        repo.fix(&walk).ok();
        repo.commits() == commits
    };
    assert!((0..10).any(lands_nothing), "ten walks reached no fixed point");

    let changed = |dir| repo.sh(&format!("git -C {dir} diff start | grep -c '^-'"));
    let [ours, own] = [".", "../own"].map(|dir| changed(dir).parse::<usize>().unwrap());
    assert!(
        own > 200 && ours * 10 > own * 9,
        "the walk changed {ours} lines, and the linter {own}"
    );
    let [ours, own] = [".", "../own"].map(|dir| {
        BTreeSet::from_iter(repo.sh(&format!("cd {dir}; {problems}")).lines().map(str::to_owned))
    });
    assert_eq!(Vec::from_iter(ours.difference(&own)), [] as [&String; 0]);
}

fn assert_ruff_is_no_better(flags: &[&str], own_flags: &str) {
    let repo = Sandbox::with(&[(
        "ruff.toml",
        "target-version = 'py312'\n[lint]\nselect = ['ALL']\nignore = ['D1', 'ANN0', 'E501']\n",
    )]);
    repo.sh(r#"from=$(python -c 'import _pytest as p; print(p.__path__[0])')/..
        cp "$from"/nodeenv.py "$from"/cfgv.py "$from"/pluggy/_*.py "$from"/_pytest/monkeypatch.py .
        cp "$from"/yaml/constructor.py "$from"/distlib/compat.py "$from"/pip/_vendor/rich/cells.py ."#);
    // None of those imports a name twice.
    repo.write(
        "twice.py",
        "import shutil\n\n\ndef purge(x):\n    import shutil\n\n    shutil.rmtree(x)\n",
    );
    let problems =
        "ruff check -q --no-cache --select F821 --output-format concise | sed 's/:[0-9]*:[0-9]*//'";
    let own_fix = format!("ruff check -q --no-cache --fix {own_flags}");
    assert_no_worse(
        &repo,
        "ruff check -q --no-cache --output-format json",
        &own_fix,
        flags,
        problems,
    );
}

#[test]
#[ignore = "needs ruff, pytest and pre-commit"]
fn ruffs_safe_fixes() {
    assert_ruff_is_no_better(&[], "");
}

#[test]
#[ignore = "needs ruff, pytest and pre-commit"]
fn ruffs_unsafe_fixes() {
    assert_ruff_is_no_better(&["--unsafe"], "--unsafe-fixes");
}

/// Every rule that has a fix, with spacing rules that make fixes touch.
const ESLINT: &str = "const { builtinRules } = require(process.env.HOME + '/eslint/lib/unsupported-api');
const fixable = [...builtinRules].filter(([name, rule]) => rule.meta.fixable && !/^(indent-legacy|newline-after-var)$/.test(name));
module.exports = [{ ignores: ['eslint.config.js'] }, { languageOptions: { sourceType: 'commonjs' }, rules: {
  ...Object.fromEntries(fixable.map(([name]) => [name, 2])),
  indent: [2, 2], quotes: [2, 'single'], 'keyword-spacing': [2, { overrides: { return: { after: false } } }],
} }];";

#[test]
#[ignore = "needs eslint"]
fn eslints_fixes() {
    let repo = Sandbox::with(&[("eslint.config.js", ESLINT)]);
    repo.sh(r#"from=$(dirname "$(command -v eslint)")/..; ln -s "$from/eslint" ~/eslint
        for name in natural-compare fast-json-stable-stringify word-wrap ms; do cp "$from/$name/index.js" $name.js; done
        cp "$from/fast-levenshtein/levenshtein.js" ."#);
    let problems = "eslint --no-config-lookup --no-inline-config --rule 'no-undef: 2' --format json $(ls *.js) |
        node -e 'for (const file of JSON.parse(fs.readFileSync(0))) for (const found of file.messages)
            console.log(path.basename(file.filePath), found.message)'";
    let own_fix = "eslint --fix >/dev/null || eslint --fix";
    assert_no_worse(&repo, "eslint --format json", own_fix, &[], problems);
}
