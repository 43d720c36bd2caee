API_TABLES = %D%/constants.txt
API_GENERATOR = \
	%D%/generate/__init__.py \
	%D%/generate/__main__.py \
	%D%/generate/constants.py \
	%D%/generate/text.py
API_GENERATED = gen/base/constants.h

EXTRA_DIST += $(API_TABLES) $(API_GENERATOR)
BUILT_SOURCES += $(API_GENERATED)
CLEANFILES += $(API_GENERATED) gen/api.stamp

RUN_API_GENERATOR = PYTHONPATH=$(srcdir)/%D% $(PYTHON) -B -m generate gen

# The generator leaves unchanged files alone, so a stamp records when it last ran.
gen/api.stamp: $(API_TABLES) $(API_GENERATOR)
	$(AM_V_GEN)$(RUN_API_GENERATOR) && touch $@

$(API_GENERATED): gen/api.stamp
	@test -f $@ || $(RUN_API_GENERATOR)
