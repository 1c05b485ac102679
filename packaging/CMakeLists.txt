include(GNUInstallDirs)

add_executable(playshare-describe describe.c man.c completions.c)
target_link_libraries(playshare-describe PRIVATE cli)
target_include_directories(playshare-describe PRIVATE ${PROJECT_SOURCE_DIR})
set(described playshare.1 playshare.bash _playshare playshare.ini)
add_custom_command(OUTPUT ${described} COMMAND playshare-describe DEPENDS playshare-describe
  COMMENT "Writing the man page, the completions and the example settings")
add_custom_target(installable ALL DEPENDS playshare ${described})

set(made ${CMAKE_CURRENT_BINARY_DIR})
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
install(TARGETS playshare)
install(FILES ${made}/playshare.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/playshare.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME playshare)
# Debian's zsh looks in the first under /usr, and in the second under /usr/local.
foreach(folder vendor-completions site-functions)
  install(FILES ${made}/_playshare DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
install(FILES ${examples}/playshare.service ${examples}/playshare.timer DESTINATION lib/systemd/system)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES ${made}/playshare.ini ${PROJECT_SOURCE_DIR}/scripts/spark_ingest.py
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/output/site/web/check DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The playshare project")
set(CPACK_PACKAGE_DESCRIPTION "Turns a day of play telemetry into the settle() calldata and claim tables for the
Sandbox.sol vault, sends it from a nightly job, and lets builders check it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl is loaded at run time, so dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 | libcurl4t64, ca-certificates, tzdata")
include(CPack)
