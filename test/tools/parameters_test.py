"""The parameter registry, seen through plait_info."""

import re
import unittest

from installed import SOURCE, ToolTest

NAME = "btl_base_verbose"


class Parameters(ToolTest):
    def shown(self, *command, **variables):
        lines = self.call(*command, "--parsable", "--param", NAME, **variables).splitlines()
        fields = dict(line.split(":", 3)[2:] for line in lines)
        return fields["value"], fields["source"]

    def test_each_source_outranks_those_before_it(self):
        info = self.copy_tree("tree") / "bin/plait_info"
        self.assertEqual(self.shown(info), ("0", "the default"))
        files = ["tree/etc/plait/params.conf", ".openmpi/mca-params.conf", ".plait/params.conf"]
        for value, name in enumerate(files, 1):
            path = self.write(name, f"# a comment\n{NAME} = {value}\n")
            self.assertEqual(self.shown(info), (str(value), f"{path}, line 2"))
        variables = {}
        for value, name in enumerate([f"OMPI_MCA_{NAME}", f"PLAIT_{NAME}"], 4):
            variables = {name: str(value), **variables}
            self.assertEqual(self.shown(info, **variables),
                             (str(value), f"the environment variable {name}"))
        self.assertEqual(self.shown(info, "--mca", NAME, "6", **variables),
                         ("6", "the command line"))

    def test_the_command_line_of_mpirun_reaches_a_rank(self):
        command = ["mpirun", "-n", "1", "--mca", NAME, "9", "plait_info"]
        self.assertEqual(self.shown(*command, **{f"PLAIT_{NAME}": "1"}), ("9", "the command line"))

    def test_a_bad_value_is_named_with_its_source_and_fix(self):
        path = self.write(".plait/params.conf", f"\n{NAME} = 101")
        self.assertEqual(
            self.call("plait_info", status=1),
            f'plait_info: parameter {NAME} is "101" (from {path}, line 2); '
            "use a whole number from 0 to 100\n")

    def test_a_bad_value_can_be_overridden(self):
        self.write(".plait/params.conf", f"{NAME} = loud")
        self.assertEqual(self.shown("plait_info", "--mca", NAME, "3")[0], "3")
        self.assertEqual(self.shown("plait_info", **{f"PLAIT_{NAME}": "4"})[0], "4")

    def test_an_emptied_variable_sets_no_number(self):
        self.assertEqual(self.shown("plait_info", **{f"PLAIT_{NAME}": ""}), ("0", "the default"))

    def test_a_misspelt_name_gets_a_suggestion(self):
        for typed, meant in [("btl_base_verbos", NAME), ("btl-base-verbose", NAME),
                             ("btl_bsae_verbose", NAME), ("blt", "btl"), ("BTL", "btl")]:
            self.assertIn(f"did you mean {meant}?",
                          self.call("plait_info", "--mca", typed, "1", status=2))
        self.assertIn("--all lists", self.call("plait_info", "--mca", "colour", "1", status=2))
        path = self.write(".plait/params.conf", "btl =\nbtl_base_verbos = 1\n")
        self.assertIn(f'{path}, line 2: there is no parameter "btl_base_verbos"; did you mean',
                      self.call("plait_info", status=1))

    def test_open_mpis_names_are_accepted(self):
        names = """pml mtl osc coll orte_base_help_aggregate coll_hcoll_enable btl_tcp_if_include
            btl_vader_single_copy_mechanism btl_sm_eager_limit rmaps_base_oversubscribe
            mtl_base_verbose btl_base_warn_component_unused opal_warn_on_missing_libcuda
            mpi_warn_on_fork btl_openib_allow_ib plm_rsh_no_tree_spawn""".split()
        options = [word for name in names for word in ("--mca", name, "1")]
        self.write(".plait/params.conf", "pml = ob1\n")
        self.assertEqual(self.shown("plait_info", *options), ("0", "the default"))

    def test_the_synonyms_on_the_reference_page(self):
        page = (SOURCE / "docs/parameters.md").read_text(encoding="utf-8")
        rows = re.findall(r"^\| (`[^|]*`) \| `(\w+)` \|$", page, re.MULTILINE)
        self.assertTrue(rows)
        for theirs, ours in rows:
            for name in re.findall(r"\w+", theirs):
                shown = self.call("plait_info", "--parsable", "--param", ours,
                                  **{f"OMPI_MCA_{name}": "1"})
                self.assertIn(f"param:{ours}:source:the environment variable OMPI_MCA_{name}\n",
                              shown)

    def test_a_job_with_open_mpis_settings(self):
        self.write(".openmpi/mca-params.conf", "orte_tag_output = 1\n")
        settings = """pml ob1 plm rsh btl vader,sm,self orte_tmpdir_base /missing
            orte_no_session_dirs /tmp orte_create_session_dirs 0 orte_execute_quiet 1
            orte_debug 0 orte_debug_daemons_file 0 orte_keep_fqdn_hostnames 1
            orte_rsh_agent ssh orte_base_help_aggregate 0 orte_leave_session_attached 0""".split()
        options = [word for pair in zip(settings[::2], settings[1::2]) for word in ("--mca", *pair)]
        self.assertRegex(self.call("mpirun", *options, "-n", "1", "echo", "hello"),
                         r"\A\[.*0\].*hello\n\Z")

    def test_only_known_names_count_in_open_mpis_file(self):
        self.write(".openmpi/mca-params.conf", f"-x PATH\nsomething_new = 1\n{NAME} = 2\n")
        self.assertEqual(self.shown("plait_info")[0], "2")

    def test_a_file_that_cannot_be_read_is_named(self):
        for content, cause in [(f"{NAME} = 1".encode("utf-16"), "save it as UTF-8"),
                               (b"#" * (1 << 20) + b"\n", "limit of 1 MiB"),
                               (b"\n\n[section]", 'line 3: cannot read "[section]"')]:
            path = self.write(".plait/params.conf", content)
            message = self.call("plait_info", status=1)
            self.assertIn(str(path), message)
            self.assertIn(cause, message)

    def test_the_reference_page_is_the_registry(self):
        page = (SOURCE / "docs/parameters.md").read_text(encoding="utf-8")
        self.assertEqual(page[page.index("| Name | Default |"):].splitlines(),
                         self.call("plait_info", "--markdown").splitlines(),
                         "run `make update-docs` in the build folder")


class Report(ToolTest):
    def test_it_shows_the_build_and_what_was_set(self):
        report = self.call("plait_info", PLAIT_btl="self")
        self.assertRegex(report, r"^Plait MPI +\d+\.\d+\.\d+\n")
        self.assertRegex(report, r"\nTransport +self: .+\nTransport +shm: .+\n")
        self.assertIn('btl = "self" (from the environment variable PLAIT_btl)', report)
        self.assertNotIn(NAME, report)

    def test_parameters_are_chosen_as_with_ompi_info(self):
        for options in ["-a", "-all", "--param all all", "--param btl base --level 9"]:
            self.assertIn(f'{NAME} = "0"', self.call("plait_info", *options.split()))
        self.assertNotIn("btl =", self.call("plait_info", "--param", "btl", "base"))

    def test_bad_options_are_explained(self):
        for options, message in [("--parsabel", "did you mean --parsable?"),
                                 ("btl", "there is no option btl"),
                                 ("--param", "--param needs a value"),
                                 ("--param blt", "did you mean btl?"),
                                 ("--mca btl", "--mca btl needs a value")]:
            self.assertIn(message, self.call("plait_info", *options.split(), status=2))


if __name__ == "__main__":
    unittest.main()
