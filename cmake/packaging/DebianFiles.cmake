# Run by cpack on the staged files: what Debian's policy asks for beyond a plain installation.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(READ ${CPACK_RESOURCE_FILE_LICENSE} licence)
file(WRITE ${share}/doc/bark/copyright "${licence}
The program is linked statically with the libraries that this package's
Static-Built-Using field names. Each keeps its own copyright and licence, as
given in its Debian package. Nettle is used under the GNU Lesser General Public
License, version 3: see /usr/share/common-licenses/LGPL-3. So is libcsv.
")

file(WRITE ${share}/lintian/overrides/bark
"# Static linking keeps start-up short. Static-Built-Using names zlib, for security rebuilds.
bark: embedded-library zlib*
")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${share}/doc/bark/changelog "bark (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from the source of version ${CPACK_PACKAGE_VERSION}.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")

file(GLOB pages ${share}/man/*/*)
execute_process(COMMAND gzip -9 --no-name ${pages} ${share}/doc/bark/changelog
                COMMAND_ERROR_IS_FATAL ANY)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

# The builder's umask must not show in the package.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}/usr
                COMMAND_ERROR_IS_FATAL ANY)
