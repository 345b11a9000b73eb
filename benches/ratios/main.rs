//! Every figure in docs/performance.md, each a ratio from one run. `cargo bench` runs them all, and
//! `cargo bench -- NAME...` some. `guard` needs prek, and `lint`, `apply`, `absorb` and `toolz` pip, ruff
//! and pytest.

mod growth;
mod scene;

use scene::Scene;

const EDIT: &str = "echo x >>d0/f0.txt";

fn publish() {
    for (files, rounds) in [(1_000, 301), (100_000, 21)] {
        // Late in the index, where it takes longest to find, and in a full folder.
        let file = Scene::name(files * 9 / 10 - 1);
        let scripts = [
            format!("echo x >>{file}; git add {file}; git commit -qm m -- {file}"),
            format!("echo x >>{file}; git fix publish -m m -- {file}"),
        ];
        let [git, ours] = Scene::new(files).medians(rounds, [&scripts[0], &scripts[1]]);
        println!(
            "publish, {files} files: {:.1} ms against git's {:.1} ms, {:.2} times as fast",
            ours * 1e3,
            git * 1e3,
            git / ours
        );
    }
}

fn guard() {
    for (files, rounds) in [(1_000, 61), (100_000, 31)] {
        let scene = Scene::new(files);
        scene.time(
            "echo 'repos: [{repo: local, hooks: [{id: noop, name: noop, entry: \"true\", language: system}]}]' >.pre-commit-config.yaml
            git add -A; git commit -qm prek; mkdir .git/none
            git fix hook install; mv .git/hooks .git/guard; mkdir .git/hooks; prek install; mv .git/hooks .git/prek",
        );
        let scripts = ["none", "guard", "prek"].map(|hooks| {
            format!("{EDIT}; git -c core.hooksPath=.git/{hooks} commit -qm m -- d0/f0.txt")
        });
        let [plain, guard, prek] = scene.medians(rounds, scripts.each_ref().map(String::as_str));
        let (guard, prek) = ((guard - plain) * 1e3, (prek - plain) * 1e3);
        println!(
            "guard, {files} files: adds {guard:.1} ms against prek's {prek:.1} ms, a ratio of {:.2}",
            guard / prek
        );
    }
}

fn walk() {
    for files in [1_000, 100_000] {
        let scene = Scene::new(files);
        scene.report(200, |_| false);
        let names = scene.spread(200).collect::<Vec<_>>().join(" ");
        let by_hand = scene.time(&format!("for f in {names}; do sed -i s/old/new/ $f; sh -c true; git add -A; git commit -qm fix; done"));
        let [each, batch] = ["each", "batch"]
            .map(|strategy| scene.walk(&format!("--test true --strategy {strategy}")).0);
        println!(
            "200 fixes, {files} files: a shell loop {by_hand:.2} s; each {each:.2} s, {:.1} times as fast; batch {batch:.2} s, {:.1} times",
            by_hand / each,
            by_hand / batch
        );
    }
}

fn runs() {
    let scene = Scene::new(1_000);
    let mut random = fastrand::Rng::with_seed(1);
    let runs = [(); 5].map(|()| {
        let bad = random.choose_multiple(0..1_000, 5);
        scene.report(1_000, |n| bad.contains(&n));
        scene.walk("--strategy batch --test '! grep -rq BAD d*'").2
    });
    println!("1,000 fixes, 5 bad at random, five times: {runs:?} test runs against 1,001");
}

fn jobs() {
    let scene = Scene::new(40);
    scene.report(40, |_| false);
    let [one, two] = [1, 2].map(|jobs| {
        scene.walk(&format!("--jobs {jobs} --test 'sleep 1; ! grep -rq \"[(]\" d0'")).0
    });
    println!(
        "40 fixes, a one-second gate: --jobs 2 {two:.1} s against {one:.1} s, {:.2} times as fast",
        one / two
    );
}

fn fixers() {
    let scene = Scene::new(16);
    let finding = |(number, file)| format!("- [A-{number}] [High] It is outdated, `{file}:1`\n");
    let review = String::from_iter(scene.spread(16).enumerate().map(finding));
    std::fs::write(scene.home.join("report.json"), review).unwrap();
    let flags = r#"--fixer 'sleep 2; echo new >$GIT_FIX_FILE' --test '! grep -rq "[(]" d0'"#;
    let [(one, history), (four, same)] = [1, 4].map(|jobs| {
        (scene.walk(&format!("--jobs {jobs} {flags}")).0, scene.output("git log --format=%T%B"))
    });
    assert_eq!(history, same);
    println!(
        "16 findings, a two-second fixer: --jobs 4 {four:.1} s against {one:.1} s, {:.2} times as fast",
        one / four
    );
}

fn scale() {
    let scene = Scene::new(10_000);
    let [(small, ..), (large, peak, _)] = [1_000, 10_000].map(|fixes| {
        scene.report(fixes, |_| false);
        scene.walk("--strategy batch --test true")
    });
    println!(
        "10,000 fixes in a batch: {large:.1} s against {small:.1} s for 1,000, {:.1} times the time, in {peak:.0} MB",
        large / small
    );
}

fn list() {
    let scene = Scene::new(1_000);
    let [(small, ..), (large, peak, size)] = [10_000, 100_000].map(|findings| {
        let size = scene.report(findings, |_| false) as f64 / 1024.0 / 1024.0;
        let (seconds, peak) = scene.measure("git-fix list ../report.json --json");
        (seconds, peak, size)
    });
    println!(
        "list, 100,000 findings: {large:.2} s against {small:.2} s for 10,000, {:.1} times the time; {peak:.0} MB, {:.1} times the report",
        large / small,
        peak / size
    );
}

/// Each function has a finding with one and the same text. On the branch every file is reformatted, and
/// a tenth are renamed. The linter prints a saved report, and its run on the merge base is remembered.
fn since() {
    for (layout, per_file) in [("100 to a file", 100), ("in one file", usize::MAX)] {
        let [small, large] = [5_000, 50_000].map(|findings| {
            let scene = Scene::new(0);
            scene.functions(findings, per_file, false);
            scene.time("git add -A; git commit -qm old; git switch -qc topic; git rm -qr .");
            scene.functions(findings, per_file, true);
            let list = "git-fix list --since main --from 'cat report.out' --format ids";
            assert_eq!(
                scene.output(&format!("git add -A; git commit -qm new; {list} | wc -l")),
                "1"
            );
            scene.medians(7, [list])[0]
        });
        println!(
            "since, 50,000 findings {layout}: {large:.2} s against {small:.2} s for 5,000, {:.1} times the time",
            large / small
        );
    }
}

const RULES: &str = "E,F,W,UP,B,C4,SIM,RET,PIE,I,RUF";

/// A release from PyPI, with those rules in its settings.
fn python_project(name: &str, version: &str) -> Scene {
    let scene = Scene::new(0);
    let download = std::process::Command::new("pip")
        .args([
            "download",
            "-q",
            "--no-deps",
            "--no-binary",
            name,
            &format!("{name}=={version}"),
            "-d",
        ])
        .arg(&scene.home)
        .status();
    assert!(download.unwrap().success());
    let rules = serde_json::json!(Vec::from_iter(RULES.split(',')));
    scene.time(&format!(
        "tar --no-same-owner --strip-components=1 -xf ../{name}-{version}.tar.gz; echo 'lint.select = {rules}' >ruff.toml
        echo __pycache__ >.git/info/exclude; git add -A; git commit -qm {name}; git tag -f base"
    ));
    scene
}

fn lint() {
    let scene = python_project("sqlparse", "0.5.3");
    let scripts = [
        "ruff check -q --fix --exit-zero sqlparse && python -m pytest -q && git commit -qam fix",
        "git fix lint --all --yes --path sqlparse",
    ];
    let [shell, ours] = scene.medians_after(9, scripts, || {
        scene.reset();
        scene.time("python -m pytest -q");
    });
    println!(
        "lint, sqlparse: {ours:.2} s against the shell's {shell:.2} s, {:.2} times the time",
        ours / shell
    );

    let scene = python_project("toolz", "1.0.0");
    let (seconds, _) = scene.measure("git-fix lint --all --unsafe --yes --json");
    let result: serde_json::Value =
        serde_json::from_str(&scene.output("cat ../result.json")).unwrap();
    let dropped =
        result["findings"].as_array().unwrap().iter().filter(|it| it["status"] == "deferred");
    let (dropped, summary) =
        (Vec::from_iter(dropped.map(|it| it["rule"].to_string())), &result["summary"]);
    println!(
        "lint, toolz: {} fixed in {} commits, dropped {}, {} full test runs, {seconds:.1} s",
        summary["fixed"],
        result["commits"].as_array().unwrap().len(),
        dropped.join(" "),
        summary["test_runs"]
    );
}

fn apply() {
    let scene = python_project("toolz", "1.0.0");
    let (ruff, gate) = ("ruff check -q --fix --unsafe-fixes .", "python -m pytest -q");
    let ours =
        format!("git-fix apply --yes --json -m 'Adopt the new rules' --test '{gate}' -- {ruff}");
    let scripts = [format!("! {ruff}; ! {gate}"), format!("{ours} >../result.json")];
    let [shell, ours] = scene.medians_after(5, [&scripts[0], &scripts[1]], || scene.reset());
    let result: serde_json::Value =
        serde_json::from_str(&scene.output("cat ../result.json")).unwrap();
    scene.time(&format!("{gate}; git tag ours"));
    scene.reset();
    let differing = scene.output(&format!("! {ruff} >/dev/null; git diff -U0 ours | grep -c ^@@"));
    scene.reset();
    let runs =
        scene.output(&format!("git-fix apply --yes -m Again --test '{gate}' -- {ruff} | tail -1"));
    println!(
        "apply, toolz: {ours:.2} s against {shell:.2} s for ruff and one failing run, {:.1} times the time; \
         {differing} of {} hunks differs from ruff's; {runs}",
        ours / shell,
        result["hunks"]["total"]
    );
}

/// Each commit adds a function with a needless f-string to one of six modules, and every other one an
/// unused import to another.
fn absorb() {
    let scene = python_project("sqlparse", "0.5.3");
    scene.time(
        r#"git switch -qc topic; set -- cli formatter lexer sql tokens utils
        for n in $(seq 20); do
            printf '\n\ndef added%s():\n    return f"text %s"\n' $n $n >>sqlparse/$1.py
            [ $((n % 2)) = 0 ] || printf '\n\ndef loads%s():\n    import os\n\n    return %s\n' $n $n >>sqlparse/$3.py
            git commit -qam "Add $n"; set -- $2 $3 $4 $5 $6 $1
        done; git tag -f base"#,
    );
    for (gate, flags) in [("pytest", ""), ("true", "--test true")] {
        let scripts = [("", "30 0"), ("--absorb", "30 20")].map(|(flag, wanted)| {
            format!(
                r#"git fix lint --yes {flags} {flag} >../said; fixed=$(sed -n 's/^fixed *//p' ../said)
                [ "$fixed $(git rev-list --count HEAD..base)" = '{wanted}' ]"#
            )
        });
        let [plain, absorbed] = scene.medians_after(7, [&scripts[0], &scripts[1]], || {
            scene.reset();
            scene.time("rm -rf ~/.cache/git-fix; git worktree prune");
        });
        println!(
            "absorb, 30 findings in 20 commits, tested by {gate}: {absorbed:.2} s against a plain lint's {plain:.2} s, {:.2} times the time",
            absorbed / plain
        );
    }
}

fn toolz() {
    let scene = python_project("toolz", "1.0.0");
    scene.time("ruff check --output-format json . >../report.json || true");
    let [(batch, batch_runs, tree), (each, each_runs, same)] = ["batch", "each"].map(|strategy| {
        let (seconds, _, runs) =
            scene.walk(&format!("--unsafe --strategy {strategy} --test 'python -m pytest -q'"));
        (seconds, runs, scene.output("git rev-parse HEAD^{tree}"))
    });
    assert_eq!(tree, same);
    println!(
        "toolz: batch {batch:.0} s in {batch_runs} runs against {each:.0} s in {each_runs}, {:.1} times as fast, the same tree",
        each / batch
    );
}

fn main() {
    let all: [(&str, fn()); 15] = [
        ("publish", publish),
        ("guard", guard),
        ("list", list),
        ("since", since),
        ("growth", growth::growth),
        ("packing", growth::packing),
        ("runs", runs),
        ("scale", scale),
        ("walk", walk),
        ("jobs", jobs),
        ("fixers", fixers),
        ("lint", lint),
        ("apply", apply),
        ("absorb", absorb),
        ("toolz", toolz),
    ];
    let named: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    all.iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|wanted| wanted == name))
        .for_each(|(_, bench)| bench());
}
