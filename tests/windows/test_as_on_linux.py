"""The end-to-end tests that ask nothing of Linux."""

# ruff: noqa: F401
from test_command_line import (
    test_command_starts_as_under_python,
    test_flags_mean_the_same,
    test_folder_starts_as_under_python,
    test_inspect_flag_reads_on_from_stdin,
    test_module_starts_as_under_python,
    test_options_after_the_first_python_argument_belong_to_the_program,
    test_program_on_stdin_starts_as_under_python,
    test_script_starts_as_under_python,
    test_tiny_run_leaves_a_valid_profile,
    test_zip_file_starts_as_under_python,
)
from test_options import (
    test_command_of_over_a_second_is_no_probe,
    test_default_folder_ignores_itself_in_git,
    test_help_lists_the_options,
    test_option_overrides_its_variable,
    test_relative_output_stays_put_when_the_program_changes_folder,
    test_variables_set_what_options_set,
    test_wrong_option_is_one_line_and_status_2,
    test_wrong_variable_is_one_line_and_status_2,
)
from test_report_command import (
    test_cut_profile_opens_with_one_warning,
    test_files_are_merged,
    test_newest_profile_of_a_folder_is_read,
    test_one_process_can_be_chosen,
    test_profile_is_never_overwritten,
    test_saved_profile_keeps_its_values,
    test_source_comes_from_the_profile,
    test_unreadable_file_is_one_line,
)
