"""From paths to checked packages: file selection, modules, imports, export data and their cache.

the outside     observations, settings, folders
targets         ports, targets, context, toolchains, prerequisites
files           locations, import_paths, selection
modules         gomod, modules, versions, resolver, library
imports         graph, loader, exports, failures, export/, shipped, ship
checking        checking, checked, cgo, program, declarations, expression, buildable/
ways in         api, batch
caches          stamps, passes, outcomes
"""
