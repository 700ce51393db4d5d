"""The files of the static site, made from executed lessons and the manual."""

from course_tools.site_pages.outline import INDEX, Outline
from course_tools.site_pages.pages import PAGE_FORMAT, file_names, site_files

__all__ = ["INDEX", "PAGE_FORMAT", "Outline", "file_names", "site_files"]
